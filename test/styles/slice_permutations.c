/* A generator: the next permutation of an array drives the loop.
 * args: 9
 * quick: 6
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static void exchange(int *a, int *b) {
  int held = *a;
  *a = *b;
  *b = held;
}

static int advance(int *order, int n) {
  int i = n - 2, j = n - 1;
  while (i >= 0 && order[i] > order[i + 1])
    i--;
  if (i < 0)
    return 0;
  while (order[j] < order[i])
    j--;
  exchange(&order[i], &order[j]);
  for (i++, j = n - 1; i < j; i++, j--)
    exchange(&order[i], &order[j]);
  return 1;
}

static unsigned long delay(const int *order, int n) {
  unsigned long clock = 1;
  for (int day = 0; day < 200; day++)
    for (int i = 0; i < n; i++)
      clock = (clock * 31 + order[i] * day) % 1000003;
  return clock;
}

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]), order[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  unsigned long total = 0;
  do /* under test */
    total += delay(order, n);
  while (advance(order, n));
  printf("%lu\n", total);
  return 0;
}
