/*
 * A generator runs two million rounds by calling itself in tail position. It
 * relies on the optimizer turning that call into a jump, as Clang does at -O2.
 * args: 2000000 6
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned long state[64];

static unsigned long run(long rounds, int width, unsigned long carry) {
  if (rounds == 0)
    return carry;
  for (int k = 0; k < width; k++) /* hot */
    state[k] = state[k] * 6364136223846793005ul + carry + k;
  return run(rounds - 1, width, carry ^ state[rounds % width] >> 20);
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  printf("%lu\n", run(atol(argv[1]), atoi(argv[2]), 1));
  return 0;
}
