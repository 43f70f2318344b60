/* Heat on a plate whose two grids are allocated row by row, in turn, so that their rows interleave.
 * args: 1000 3000
 * quick: 64 5
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[argc - 1]);
  double **now = malloc(n * sizeof *now), **next = malloc(n * sizeof *next);
  for (int i = 0; i < n; i++) {
    now[i] = calloc(n, sizeof **now);
    next[i] = calloc(n, sizeof **next);
    for (int j = 0; j < n; j++)
      now[i][j] = next[i][j] = (i * 7 + j * 13) % 100;
  }
  for (int t = 0; t < steps; t++) { /* under test */
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
    double **old = now;
    now = next;
    next = old;
  }
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += now[i][i];
  printf("%a\n", sum);
  return 0;
}
