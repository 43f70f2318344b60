/* Prediction: a global phase that follows from the long computation, and goes round in a cycle.
 * args: 6000 100000
 * quick: 600 500
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static enum { RED, GREEN, AMBER } light;

static int simulate(int minute, int cars) {
  static const int following[] = {GREEN, AMBER, RED};
  double queue = minute;
  for (int car = 0; car < cars; car++)
    queue = queue * 0.5 + following[light] * 0.5 + 0.1;
  return queue;
}

int main(int argc, char **argv) {
  int minutes = atoi(argv[1]), cars = atoi(argv[argc - 1]);
  for (int minute = 0; minute < minutes; minute++) { /* under test */
    light = simulate(minute, cars);
    putchar("RGA"[light]);
  }
  return 0;
}
