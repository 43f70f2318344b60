/* Prediction: a bound that prunes the long computation, and that seldom improves.
 * args: 6000 100000
 * quick: 600 500
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int seeds = atoi(argv[1]), rounds = atoi(argv[argc - 1]);
  unsigned lowest = -1;
  for (int seed = 0; seed < seeds; seed++) { /* under test */
    unsigned x = seed;
    for (int k = 0; k < rounds; k++)
      x = (x ^ x >> 13) * 2654435761u + (x < lowest);
    if (x < lowest)
      printf("%d %u\n", seed, lowest = x);
  }
  return 0;
}
