/* A counter whose running value ends the loop and is printed: the first so many primes.
 * args: 6000
 * quick: 60
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static int is_prime(unsigned long n) {
  for (unsigned long d = 3; d * d <= n; d += 2)
    if (n % d == 0)
      return 0;
  return 1;
}

int main(int argc, char **argv) {
  int wanted = atoi(argv[argc - 1]), found = 0;
  unsigned long candidate = 30000000001;
  while (found < wanted) { /* under test */
    if (is_prime(candidate))
      printf("%d: %lu\n", ++found, candidate);
    candidate += 2;
  }
  return 0;
}
