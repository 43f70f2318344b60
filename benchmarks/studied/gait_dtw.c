/* Aligns two accelerometer recordings of a walk by dynamic time warping in a Sakoe-Chiba band.
 * args: 80000 3300
 * quick: 6000 300
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define AXES 3

typedef struct {
  size_t len;
  double (*sample)[AXES];
} recording;

typedef enum { BOTH, ONLY_A, ONLY_B } move;

typedef struct {
  double cost;
  size_t steps, max_lag;
  uint32_t checksum;
} warp;

static double jitter(uint32_t *s) {
  *s = *s * 22695477u + 1u;
  return (*s >> 16) / 65536.0 - 0.5;
}

// The pace drifts slowly, and differently for each seed.
static recording record_walk(size_t len, uint32_t seed) {
  recording r = {len, malloc(len * sizeof *r.sample)};
  if (!r.sample) abort();
  const double drift = 0.0007 * seed;
  double phase = 0;
  for (size_t t = 0; t < len; ++t) {
    phase += 0.06 * (1 + 0.15 * sin(drift * t));
    r.sample[t][0] = 1.8 * sin(phase) + 0.3 * jitter(&seed);
    r.sample[t][1] = 0.7 * cos(phase / 2) + 0.3 * jitter(&seed);
    r.sample[t][2] = 9.81 + (2.5 + sin(phase / 37)) * sin(2 * phase) + 0.3 * jitter(&seed);
  }
  return r;
}

static double distance(const double *p, const double *q) {
  double sum = 0;
  for (int a = 0; a < AXES; ++a) sum += (p[a] - q[a]) * (p[a] - q[a]);
  return sqrt(sum);
}

// Both recordings have the same length.
static warp align(const recording *a, const recording *b, size_t radius) {
  const size_t n = a->len, band = 2 * radius + 1;
  double *acc[2] = {malloc((n + 2) * sizeof(double)), malloc((n + 2) * sizeof(double))};
  uint8_t *moves = malloc(n * band);
  if (!acc[0] || !acc[1] || !moves) abort();

  for (size_t j = 0; j < n + 2; ++j) acc[0][j] = acc[1][j] = HUGE_VAL;
  acc[0][0] = 0;

  for (size_t i = 1; i <= n; ++i) {
    const double *last = acc[(i - 1) & 1];
    double *row = acc[i & 1];
    const size_t lo = i > radius ? i - radius : 1;
    const size_t hi = i + radius < n ? i + radius : n;
    row[lo - 1] = HUGE_VAL;
    for (size_t j = lo; j <= hi; ++j) {
      double cheapest = last[j - 1];
      move m = BOTH;
      if (last[j] < cheapest) cheapest = last[j], m = ONLY_A;
      if (row[j - 1] < cheapest) cheapest = row[j - 1], m = ONLY_B;
      row[j] = cheapest + distance(a->sample[i - 1], b->sample[j - 1]);
      moves[(i - 1) * band + (j + radius - i)] = (uint8_t)m;
    }
  }

  warp w = {.cost = acc[n & 1][n]};
  for (size_t i = n, j = n; i > 0 && j > 0; ++w.steps) {
    const move m = moves[(i - 1) * band + (j + radius - i)];
    const size_t lag = i > j ? i - j : j - i;
    if (lag > w.max_lag) w.max_lag = lag;
    w.checksum = w.checksum * 5 + m;
    if (m != ONLY_B) --i;
    if (m != ONLY_A) --j;
  }
  free(moves);
  free(acc[0]);
  free(acc[1]);
  return w;
}

int main(int argc, char *argv[]) {
  const size_t len = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
  if (len == 0) {
    fputs("usage: gait_dtw SAMPLES RADIUS\n", stderr);
    return EXIT_FAILURE;
  }
  const recording before = record_walk(len, 2), after = record_walk(len, 5);

  const warp w = align(&before, &after, strtoul(argv[2], NULL, 10));
  printf("cost %.6f over %zu steps, largest lag %zu, checksum %08x\n", w.cost, w.steps, w.max_lag,
         (unsigned)w.checksum);

  free(before.sample);
  free(after.sample);
  return EXIT_SUCCESS;
}
