#include "simulation.h"

double rain[HOURS];

void makeWeather(unsigned seed) {
  for (unsigned hour = 0; hour < HOURS; hour++)
    rain[hour] = (hour * 2654435761U + seed) % 1000 / 1e6;
}
