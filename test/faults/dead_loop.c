/*
 * A self-check is switched off, so Clang deletes the loop that feeds it and the
 * program ends at once. A hook must not keep that loop alive.
 * sequential: Clang deletes its only long loop
 */
#include <stdio.h>

static int self_checks = 0;

static unsigned long walk(unsigned long start, long steps) {
  for (long s = 0; s < steps; s++)
    start = start % 2 ? 3 * start + 1 : start / 2;
  return start;
}

int main(void) {
  long n = 2000000;
  unsigned long digest = 0;
  for (long i = 1; i <= n; i++)
    digest ^= walk(i, n);
  if (self_checks)
    printf("digest %lu\n", digest);
  printf("%ld items\n", n);
  return 0;
}
