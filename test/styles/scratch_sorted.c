/* Scratch: a static sample is drawn with rand(), sorted by qsort and searched by bsearch.
 * args: 12000
 * quick: 100
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b) {
  return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static int median_of_sample(int *has_seven) {
  static int sample[1500];
  static const int seven = 7;
  unsigned seed = rand();
  for (int i = 0; i < 1500; i++)
    sample[i] = (seed = seed * 1103515245 + 12345) >> 20;
  qsort(sample, 1500, sizeof *sample, compare);
  *has_seven += bsearch(&seven, sample, 1500, sizeof *sample, compare) != NULL;
  return sample[750];
}

int main(int argc, char **argv) {
  int rounds = atoi(argv[argc - 1]), sevens = 0, *medians = malloc(rounds * sizeof *medians);
  for (int r = 0; r < rounds; r++) /* under test */
    medians[r] = median_of_sample(&sevens);
  printf("%d %d %d\n", medians[0], medians[rounds - 1], sevens);
  return 0;
}
