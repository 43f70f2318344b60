/* Windows of one array that grow, shrink and slide. A task that has been granted one window must
 * still report the bytes just outside it, which every few iterations an earlier one writes.
 * expect: parallel
 */
#include <stdio.h>

enum { SIZE = 4096 };
static unsigned data[SIZE], counts[SIZE];

__attribute__((noinline)) static unsigned weigh(int from, int length) {
  unsigned sum = 0;
  for (int k = 0; k < length; k++)
    sum += data[from + k] * (k + 1);
  return sum;
}

int main(void) {
  for (int i = 0; i < SIZE; i++)
    data[i] = i * 2654435761u;
  for (int i = 0; i < 900; i++) { /* under test */
    int from = 1500 + (i % 2 ? i : -i), length = i % 7 ? 40 + i % 90 : 1100;
    unsigned sum = weigh(from, length) + weigh(from - 1, length + 2) + weigh(from, 0);
    for (int k = 0; k < length; k++)
      counts[from + k] += sum & 3;
    if (i % 37 == 0)
      for (int k = 0; k < i % 5 + 1; k++)
        data[from + length + k] = data[from - 3 - k] = sum + counts[from + k];
    printf("%u\n", sum);
  }
  unsigned digest = 0;
  for (int i = 0; i < SIZE; i++)
    digest = digest * 31 + data[i] + counts[i];
  printf("%u\n", digest);
}
