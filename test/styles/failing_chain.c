/* A dependence that always fails: each long iteration starts from the one before.
 * args: 6000 100000
 * quick: 200 500
 * expect: sequential
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned key = 1;

static void stretch(int rounds) {
  unsigned x = key;
  for (int k = 0; k < rounds; k++)
    x = (x ^ x >> 13) * 2654435761u + k;
  key = x;
}

int main(int argc, char **argv) {
  int links = atoi(argv[1]), rounds = atoi(argv[argc - 1]);
  for (int link = 0; link < links; link++) { /* under test */
    stretch(rounds);
    printf("%u\n", key);
  }
  return 0;
}
