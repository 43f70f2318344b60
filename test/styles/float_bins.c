/* Floating point: sums into an array, under a floating-point induction variable.
 * args: 0.00001
 * quick: 0.002
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static float energy[16];

static double orbit(double rate) {
  double x = 0.4, sum = 0;
  for (int i = 0; i < 2000; i++) {
    x = rate * x * (1 - x);
    sum += log(fabs(rate * (1 - 2 * x)) + 1e-9);
  }
  return sum / 2000;
}

int main(int argc, char **argv) {
  double step = atof(argv[argc - 1]);
  for (double rate = 2.8; rate < 4; rate += step) { /* under test */
    double exponent = orbit(rate);
    energy[(int)(fabs(exponent) * 20) % 16] += exponent * rate;
  }
  for (int bin = 0; bin < 16; bin++)
    printf("%a\n", energy[bin]);
  return 0;
}
