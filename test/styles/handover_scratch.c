/* Handing over: which parts of the scratch are kept depends on all that was kept before.
 * args: 5000 1500
 * quick: 120 30
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 64 };

static unsigned scratch[WIDTH], state = 1, rounds_run;

int main(int argc, char **argv) {
  int count = atoi(argv[argc - 2]), rounds = atoi(argv[argc - 1]);
  for (int i = 0; i < count; i++) { /* hot */
    for (int k = 0; k < WIDTH; k++)
      scratch[k] = i + k;
    for (int r = 0; r < rounds; r++)
      for (int k = 0; k < WIDTH; k++)
        scratch[k] = (scratch[k] * 31 + scratch[(k + r) % WIDTH]) % 1000003;
    for (int pick = 0; pick < 3; pick++)
      state = state * 5 + scratch[state % WIDTH];
    rounds_run += rounds;
  }
  printf("%u %u %u\n", state, scratch[5], rounds_run);
  return 0;
}
