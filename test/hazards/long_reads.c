/* Each iteration reads a long array whole. A few change one item of it, before or after they read. */
#include <stdio.h>

enum { COUNT = 96, SIZE = 100003 };

static unsigned table[SIZE];
static unsigned long results[COUNT];

int main(void) {
  for (int at = 0; at < SIZE; at++)
    table[at] = at * 2654435761u;

  for (int i = 0; i < COUNT; i++) { /* hot */
    if (i % 24 == 5)
      table[i * 997 % SIZE] = i;
    unsigned long hash = i;
    for (int at = i; at < SIZE; at++)
      hash = hash * 31 + table[at];
    if (i % 24 == 17)
      table[hash % SIZE]++;
    results[i] = hash;
  }

  for (int i = 0; i < COUNT; i++)
    printf("%lx\n", results[i]);
  return 0;
}
