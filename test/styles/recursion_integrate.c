/* Divide and conquer: adaptive integration, with both calls in one expression.
 * args: 1e-15
 * quick: 1e-7
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double curve(double x) { return sin(x * x) * exp(-x / 40); }

static double area(double a, double b, double at_a, double at_b, double error) {
  double middle = (a + b) / 2, at_middle = curve(middle);
  double coarse = (at_a + at_b) * (b - a) / 2, fine = coarse / 2 + at_middle * (b - a) / 2;
  if (fabs(fine - coarse) < error && b - a < 0.1)
    return fine;
  return area(a, middle, at_a, at_middle, error) +
         area(middle, b, at_middle, at_b, error); /* under test */
}

int main(int argc, char **argv) {
  printf("%a\n", area(0, 60, curve(0), curve(60), atof(argv[argc - 1])));
  return 0;
}
