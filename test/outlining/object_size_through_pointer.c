/*
 * The optimizer follows a local pointer to its array, and __builtin_object_size gives 20.
 * A task gets the pointer from its frame, and cannot tell by itself.
 */
#include <stdio.h>

static unsigned long out[300];

int main(void) {
  char room[24], *cursor = room + 4;
  for (int i = 0; i < 300; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 2000; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    out[i] = v % 1000 * 1000 + __builtin_object_size(cursor, 0);
  }
  for (int i = 0; i < 300; i += 30)
    printf("%d %lu\n", i, out[i]);
  return 0;
}

