/* Change and restore: a gradient by finite differences nudges one shared parameter at a time.
 * args: 9000
 * quick: 300
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double loss(const double *weights, int count) {
  double sum = 0;
  for (int i = 1; i < count; i++)
    sum += cos(weights[i] * weights[i - 1]) + log1p(weights[i]);
  return sum;
}

int main(int argc, char **argv) {
  int count = atoi(argv[argc - 1]), i = 0;
  double *weights = malloc(count * sizeof *weights), *slope = malloc(count * sizeof *slope);
  for (int k = 0; k < count; k++)
    weights[k] = drand48();
  double base = loss(weights, count);
  do { /* under test */
    double held = weights[i];
    weights[i] += 1e-6;
    slope[i] = (loss(weights, count) - base) / 1e-6;
    weights[i] = held;
  } while (++i < count);
  printf("%a %a\n", slope[1], slope[count - 1]);
  return 0;
}
