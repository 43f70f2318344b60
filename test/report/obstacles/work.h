#include <stdio.h>
#include <stdlib.h>

/* A third of a millisecond that no compiler can shorten. */
__attribute__((noinline)) static unsigned long churn(unsigned long state) {
  for (int round = 0; round < 150000; round++)
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
  return state;
}

static int itemsOf(int argc, char **argv) { return argc > 1 ? atoi(argv[1]) : 1000; }
