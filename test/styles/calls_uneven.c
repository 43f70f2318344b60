/* Calls: a long one, then two short ones. The last needs the first.
 * args: 400000000
 * quick: 60000000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned long scramble(unsigned long x, long rounds) {
  for (long i = 0; i < rounds; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1;
  return x;
}

int main(int argc, char **argv) {
  long rounds = atol(argv[argc - 1]);
  unsigned long first = scramble(1, rounds);
  unsigned long second = scramble(2, rounds / 2); /* under test */
  unsigned long third = scramble(first, rounds / 50);
  printf("%lx %lx %lx\n", first, second, third);
  return 0;
}
