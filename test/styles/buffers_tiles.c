/* Smooths a flat image tile by tile, from its first band of rows. Neighbouring tiles share rows.
 * args: 2064 600
 * quick: 176 3
 */
#include <stdio.h>
#include <stdlib.h>

enum { TILE = 16 };

int main(int argc, char **argv) {
  int n = atoi(argv[1]), passes = atoi(argv[argc - 1]), across = n / TILE;
  float *image = malloc(sizeof *image * n * n);
  for (int i = 0; i < n * n; i++)
    image[i] = i % 251;
  for (int pass = 0; pass < passes; pass++) /* under test */
    for (int tile = 0; tile < across * (across - 1); tile++) {
      unsigned top = TILE * (1 + tile / across), left = TILE * (tile % across);
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) {
          float *here = &image[n * (top + i) + left + j];
          *here = (*here + image[n * i + left + j] + 1) / (2 + *here / 1000);
        }
    }
  double sum = 0;
  for (int i = 0; i < n * n; i++)
    sum += image[i];
  printf("%a\n", sum);
  return 0;
}
