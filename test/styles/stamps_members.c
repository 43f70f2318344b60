/* Stamps: the loop's own counter marks the members of a set, and most tests find a stranger.
 * args: 400000
 * quick: 4000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NODES = 3000, DEGREE = 80 };
static int friends[NODES][DEGREE], member_of[NODES];

int main(int argc, char **argv) {
  int rounds = atoi(argv[argc - 1]);
  memset(member_of, -1, sizeof member_of);
  for (int n = 0; n < NODES; n++)
    for (int f = 0; f < DEGREE; f++)
      friends[n][f] = rand() % NODES;
  long triangles = 0, marks = 0;
  for (int round = 0; round < rounds; round++) { /* hot */
    const int *own = friends[round % NODES];
    for (int f = 0; f < DEGREE; f++)
      member_of[own[f]] = round;
    for (int f = 0; f < DEGREE; f++)
      for (int g = 0; g < DEGREE; g++)
        triangles += member_of[friends[own[f]][g]] == round;
  }
  for (int n = 0; n < NODES; n++)
    marks += member_of[n] * (long)n;
  printf("%ld %ld\n", triangles, marks);
  return 0;
}
