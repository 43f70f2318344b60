/* Annual clear-sky solar irradiation on every cell of a mountain terrain, with shadows cast by the surrounding ridges.
 * args: 164 46.5
 * quick: 34 46.5
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define RAD (PI / 180.0)
#define CELL 40.0   // metres
#define SECTORS 48
#define STEP_H 0.5  // hours

static const int mid_month[12] = {17, 47, 75, 105, 135, 162, 198, 228, 258, 288, 318, 344};
static const int month_days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

static int n;
static double **dem, **annual;  // [north][east]
static double horizon[SECTORS];
static double monthly[12];

static double **new_grid(int size) {
  double **g = malloc(size * sizeof(double *));
  if (g == NULL) { perror("sunmap"); exit(1); }
  for (int i = 0; i < size; i++) {
    g[i] = calloc(size, sizeof(double));
    if (g[i] == NULL) { perror("sunmap"); exit(1); }
  }
  return g;
}

static void free_grid(double **g, int size) {
  for (int i = 0; i < size; i++) free(g[i]);
  free(g);
}

static void make_terrain(void) {
  double amp = 420, wavelength = 5200;
  for (int wave = 0; wave < 10; wave++) {
    double dir = 2.4 * wave + 0.3, k = 2 * PI * CELL / wavelength;
    for (int y = 0; y < n; y++)
      for (int x = 0; x < n; x++)
        dem[y][x] += amp * (1 + sin(k * (x * cos(dir) + y * sin(dir)) + wave * wave));
    amp *= 0.62;
    wavelength *= 0.7;
  }
}

static double height_at(double x, double y) {
  int i = (int)x, j = (int)y;
  double u = x - i, v = y - j;
  return (1 - v) * ((1 - u) * dem[j][i] + u * dem[j][i + 1]) +
         v * ((1 - u) * dem[j + 1][i] + u * dem[j + 1][i + 1]);
}

// Fills horizon[] (clockwise from north) and returns the visible share of the sky.
static double scan_horizon(int cx, int cy) {
  double sky = 0;
  for (int s = 0; s < SECTORS; s++) {
    double dx = sin(2 * PI * s / SECTORS), dy = cos(2 * PI * s / SECTORS);
    double steepest = 0;
    for (double d = 1;; d += 1) {
      double x = cx + d * dx, y = cy + d * dy;
      if (x < 0 || y < 0 || x >= n - 1 || y >= n - 1) break;
      double t = (height_at(x, y) - dem[cy][cx]) / (d * CELL);
      if (t > steepest) steepest = t;
    }
    horizon[s] = atan(steepest);
    sky += 1 / (1 + steepest * steepest);
  }
  return sky / SECTORS;
}

// kWh per square metre of ground over one day
static double day_total(int x, int y, int doy, double lat, double sky) {
  double decl = 23.45 * RAD * sin(2 * PI * (284 + doy) / 365.0);
  double gx = (dem[y][x + 1] - dem[y][x - 1]) / (2 * CELL);
  double gy = (dem[y + 1][x] - dem[y - 1][x]) / (2 * CELL);
  double norm = sqrt(1 + gx * gx + gy * gy);
  double thin = 0.14 * dem[y][x] / 1000, sum = 0;

  for (double t = STEP_H / 2; t < 24; t += STEP_H) {
    double ha = 15 * RAD * (t - 12);
    double up = sin(lat) * sin(decl) + cos(lat) * cos(decl) * cos(ha);
    if (up < 0.02) continue;
    double east = -cos(decl) * sin(ha);
    double north = cos(lat) * sin(decl) - sin(lat) * cos(decl) * cos(ha);
    double beam = 1.353 * ((1 - thin) * pow(0.7, pow(1 / up, 0.678)) + thin * up);
    sum += 0.1 * beam * sky;

    int s = (int)((atan2(east, north) / (2 * PI) + 1) * SECTORS + 0.5) % SECTORS;
    double incidence = (up - gx * east - gy * north) / norm;
    if (incidence > 0 && up > sin(horizon[s])) sum += beam * incidence;
  }
  return sum * STEP_H;
}

int main(int argc, char *argv[]) {
  if (argc < 3 || (n = atoi(argv[1])) < 8 || n > 4000) {
    fprintf(stderr, "usage: %s cells(8-4000) latitude\n", argv[0]);
    return 1;
  }
  double lat = atof(argv[2]) * RAD;
  dem = new_grid(n);
  annual = new_grid(n);
  make_terrain();

  int bx = 1, by = 1;
  for (int y = 1; y < n - 1; y++) {
    for (int x = 1; x < n - 1; x++) {
      double sky = scan_horizon(x, y);
      for (int m = 0; m < 12; m++) {
        double e = month_days[m] * day_total(x, y, mid_month[m], lat, sky);
        annual[y][x] += e;
        monthly[m] += e;
      }
      if (annual[y][x] > annual[by][bx]) { bx = x; by = y; }
    }
    if (y % 25 == 0) printf("row %d of %d\n", y, n - 2);
  }

  for (int m = 0; m < 12; m++)
    printf("month %2d: %6.1f kWh/m2\n", m + 1, monthly[m] / ((n - 2) * (n - 2)));
  printf("best site (%d, %d) at %.0f m: %.1f kWh/m2 a year\n", bx, by, dem[by][bx], annual[by][bx]);

  int stride = n / 30 + 1;
  for (int y = n - 2; y > 0; y -= stride) {
    for (int x = 1; x < n - 1; x += stride)
      putchar(" .:-=+*#%@"[(int)(9.99 * annual[y][x] / annual[by][bx])]);
    putchar('\n');
  }
  free_grid(dem, n);
  free_grid(annual, n);
  return 0;
}
