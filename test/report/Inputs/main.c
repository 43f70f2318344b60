/* A water tank. Each step needs the level that the one before has left. */
#include "simulation.h"

#include <stdio.h>

int main(int argc, char **argv) {
  makeWeather(argc);
  for (int step = 0; step < STEPS; step++) {
    advance(step);
    printf("%d %f\n", step, level);
  }
}
