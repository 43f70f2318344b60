/*
 * Raises its own stack limit, then recurses through about 96 MB of frames.
 * Relies on the new limit taking effect at once, and on a hard limit above it.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/resource.h>

#define N 1000
#define DEPTH 3000

static unsigned out[N];

__attribute__((noinline)) static unsigned descend(int depth) {
  volatile unsigned frame[8192];
  unsigned slot = out[depth % N] % 8192;
  frame[slot] = depth;
  unsigned below = depth == 0 ? 1 : descend(depth - 1);
  return below * 31 + frame[slot];
}

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = 256 << 20;
  if (setrlimit(RLIMIT_STACK, &limit) != 0)
    return 2;
  for (int i = 0; i < N; i++) { /* hot */
    unsigned x = i;
    for (int k = 0; k < 40000; k++)
      x = (x ^ (x >> 10)) * 1597334677u + 7;
    out[i] = x;
  }
  printf("%u\n", descend(DEPTH));
  return 0;
}
