/* When does a wildfire reach each cell of a landscape?  Solves the eikonal
 * equation for arrival time by fast sweeping in the four diagonal directions.
 * args: 2400 3000 10
 * quick: 600 750 5
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define UNBURNT 1.0e9f
#define CELL_M  10.0f

static unsigned short lfsr = 0xACE1u;

static float draw(void) {
  for (int k = 0; k < 16; k++)
    lfsr = (unsigned short)((lfsr >> 1) ^ ((lfsr & 1u) ? 0xB400u : 0u));
  return lfsr / 65536.0f;
}

/* rows x cols with a one-cell border, one block plus row pointers */
static float **raster(int rows, int cols, float fill) {
  size_t cells = (size_t)(rows + 2) * (cols + 2);
  float **r = malloc((rows + 2) * sizeof *r);
  float *data = malloc(cells * sizeof *data);
  if (!r || !data) {
    fputs("raster too large\n", stderr);
    exit(1);
  }
  for (size_t k = 0; k < cells; k++) data[k] = fill;
  for (int i = 0; i < rows + 2; i++) r[i] = data + (size_t)i * (cols + 2);
  return r;
}

/* minutes the front needs to cross each cell */
static void fuel_map(float **cross, int rows, int cols) {
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= cols; j++) {
      float grass = 0.5f + 0.5f * sinf(0.021f * i) * cosf(0.017f * j);
      float metres_per_min = 2.0f + 14.0f * grass + 3.0f * draw();
      cross[i][j] = CELL_M / metres_per_min;
    }

  /* wet ground, where it only smoulders */
  for (int marsh = 0; marsh < 80; marsh++) {
    int ci = 1 + (int)(draw() * rows);
    int cj = 1 + (int)(draw() * cols);
    int rad = 2 + (int)(draw() * rows / 25);
    for (int i = ci - rad; i <= ci + rad; i++)
      for (int j = cj - rad; j <= cj + rad; j++) {
        if (i < 1 || i > rows || j < 1 || j > cols) continue;
        if ((i - ci) * (i - ci) + (j - cj) * (j - cj) <= rad * rad)
          cross[i][j] = 25.0f;
      }
  }
}

static long sweep(float **t, float **cross, int rows, int cols, int di, int dj) {
  long improved = 0;
  int i0 = di > 0 ? 1 : rows, j0 = dj > 0 ? 1 : cols;

  for (int i = i0; i >= 1 && i <= rows; i += di)
    for (int j = j0; j >= 1 && j <= cols; j += dj) {
      float a = fminf(t[i - 1][j], t[i + 1][j]);
      float b = fminf(t[i][j - 1], t[i][j + 1]);
      float f = cross[i][j], when;
      if (a >= UNBURNT && b >= UNBURNT) continue;
      if (fabsf(a - b) >= f)
        when = fminf(a, b) + f;
      else
        when = 0.5f * (a + b + sqrtf(2.0f * f * f - (a - b) * (a - b)));
      if (when < t[i][j]) {
        t[i][j] = when;
        improved++;
      }
    }
  return improved;
}

int main(int argc, char **argv) {
  int rows = argc > 1 ? atoi(argv[1]) : 2400;
  int cols = argc > 2 ? atoi(argv[2]) : 3000;
  int max_rounds = argc > 3 ? atoi(argv[3]) : 10;
  if (rows < 10 || cols < 10 || max_rounds < 1) {
    fputs("usage: wildfire_arrival rows cols rounds\n", stderr);
    return 1;
  }

  float **arrival = raster(rows, cols, UNBURNT);
  float **cross = raster(rows, cols, 0.0f);
  fuel_map(cross, rows, cols);
  arrival[rows / 3][cols / 4] = 0.0f;            /* lightning strike */
  arrival[rows * 4 / 5][cols * 2 / 3] = 90.0f;   /* spot fire */

  int rounds = 0;
  long improved;
  do {
    improved = sweep(arrival, cross, rows, cols, 1, 1);
    improved += sweep(arrival, cross, rows, cols, 1, -1);
    improved += sweep(arrival, cross, rows, cols, -1, -1);
    improved += sweep(arrival, cross, rows, cols, -1, 1);
    rounds++;
  } while (improved > 0 && rounds < max_rounds);

  long six_hours = 0;
  unsigned long long check = 0;
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= cols; j++) {
      if (arrival[i][j] <= 360.0f) six_hours++;
      check += (unsigned long long)(arrival[i][j] * 60.0f);
    }
  printf("%d rounds, %ld updates in the last\n", rounds, improved);
  printf("burnt after six hours: %.1f ha\n", six_hours * CELL_M * CELL_M / 1.0e4);
  printf("village reached after %.1f min\n", arrival[rows / 8][cols * 7 / 8]);
  printf("checksum %llu\n", check);

  free(arrival[0]);
  free(arrival);
  free(cross[0]);
  free(cross);
  return 0;
}
