/* Calls: each time step advances two models that meet only in a cheap exchange.
 * args: 200 1000000
 * quick: 12 20000
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double ocean = 0.3, air[2] = {1, 0};

static void advance_ocean(double heat, int substeps) {
  for (int i = 0; i < substeps; i++)
    ocean += 1e-4 * (heat - sqrt(ocean * ocean + 1) * ocean);
}

static void advance_air(double drag, int substeps) {
  for (int i = 0; i < substeps; i++) {
    air[1] -= 1e-4 * (air[0] + drag * air[1]) / (1 + air[0] * air[0]);
    air[0] += 1e-4 * air[1];
  }
}

int main(int argc, char **argv) {
  int steps = atoi(argv[1]), substeps = atoi(argv[2]);
  for (int step = 0; step < steps; step++) { /* under test */
    double heat = air[0], drag = ocean * 1e-3;
    advance_ocean(heat, substeps);
    advance_air(drag, substeps);
  }
  printf("%a %a %a\n", ocean, air[0], air[1]);
  return 0;
}
