#include "simulation.h"

#include <math.h>

double level = 1;

void advance(int step) {
  double height = level; /* A page must show this as text: </script><img src=x> */
  for (int minute = 0; minute < 60000; minute++)
    height += rain[(step + minute / 60) % HOURS] - 4e-4 * sqrt(height);
  level = height;
}
