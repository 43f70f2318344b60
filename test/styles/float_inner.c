/* Floating point: a sum and a product that an inner loop updates through a call.
 * args: 5000
 * quick: 200
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
  double area, scale;
} result = {0, 1};

static void add_cell(double x, double y, double weight) {
  double height = exp(-x * y) * cos(x + y) + atan2(y, x + 1) * pow(1 + x, y);
  result.area += weight * height;
  result.scale *= 1 + height * 1e-9;
}

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]);
  for (int i = 0; i < n; i++) /* under test */
    for (int j = 0; j < n; j++)
      add_cell((i + 0.5) / n, (j + 0.5) / n, 1.0 / n / n);
  printf("%a %a\n", result.area, result.scale);
  return 0;
}
