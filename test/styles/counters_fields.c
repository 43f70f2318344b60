/* Integer sums: a histogram, a count and a maximum, all fields behind a pointer.
 * args: 5000000
 * quick: 20000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  unsigned by_length[32];
  long steps;
  int longest;
} Tally;

static void record(Tally *tally, unsigned long n) {
  int steps = 0;
  for (; n != 1; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  tally->by_length[steps / 24 % 32]++;
  tally->steps += steps;
  if (steps > tally->longest)
    tally->longest = steps;
}

int main(int argc, char **argv) {
  Tally *tally = calloc(1, sizeof *tally);
  long limit = atol(argv[argc - 1]);
  for (long n = 1; n <= limit; n++) /* under test */
    record(tally, n);
  printf("%ld %d %u %u\n", tally->steps, tally->longest, tally->by_length[2], tally->by_length[7]);
  return 0;
}
