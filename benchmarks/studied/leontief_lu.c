/* Sector outputs of an input-output economy, solving (I - A) x = d by LU with partial pivoting.
 * args: 2000
 * quick: 520
 * expect: parallel
 */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  size_t n;
  double **row;
  size_t *origin;  // origin[i] is where row i stood before pivoting
} matrix;

static matrix *matrix_new(size_t n) {
  matrix *m = malloc(sizeof *m);
  if (!m) abort();
  m->n = n;
  m->row = malloc(n * sizeof *m->row);
  m->origin = malloc(n * sizeof *m->origin);
  if (!m->row || !m->origin) abort();
  for (size_t i = 0; i < n; ++i) {
    if (!(m->row[i] = malloc(n * sizeof(double)))) abort();
    m->origin[i] = i;
  }
  return m;
}

static void matrix_free(matrix *m) {
  for (size_t i = 0; i < m->n; ++i) free(m->row[i]);
  free(m->row);
  free(m->origin);
  free(m);
}

static double hash01(size_t i, size_t j) {
  uint32_t h = (uint32_t)(i * 73856093u + j * 19349663u + 1);
  h = (h ^ h >> 16) * 0x45d9f3bu;
  h = (h ^ h >> 16) * 0x45d9f3bu;
  return (h ^ h >> 16) / 4294967296.0;
}

// Entry of I - A. Every sector counts its goods in a unit of its own.
static double entry(size_t i, size_t j, size_t n) {
  const double u = hash01(i, j);
  const double units = (double)(1u << (i * 7 % 13)) / (1u << (j * 7 % 13));
  return (i == j) - 2.0 * u * u / n * units;
}

static void subtract_scaled(double *y, const double *x, double factor, size_t count) {
  for (size_t i = 0; i < count; ++i) y[i] -= factor * x[i];
}

static bool lu_factor(matrix *m, size_t *swaps) {
  for (size_t k = 0; k < m->n; ++k) {
    size_t p = k;
    for (size_t i = k + 1; i < m->n; ++i)
      if (fabs(m->row[i][k]) > fabs(m->row[p][k])) p = i;
    if (m->row[p][k] == 0.0) return false;

    if (p != k) {
      double *r = m->row[p];
      m->row[p] = m->row[k];
      m->row[k] = r;
      const size_t o = m->origin[p];
      m->origin[p] = m->origin[k];
      m->origin[k] = o;
      ++*swaps;
    }

    for (size_t i = k + 1; i < m->n; ++i) {
      m->row[i][k] /= m->row[k][k];
      subtract_scaled(m->row[i] + k + 1, m->row[k] + k + 1, m->row[i][k], m->n - k - 1);
    }
  }
  return true;
}

static void lu_solve(const matrix *m, const double *b, double *x) {
  for (size_t i = 0; i < m->n; ++i) {
    double s = b[m->origin[i]];
    for (size_t j = 0; j < i; ++j) s -= m->row[i][j] * x[j];
    x[i] = s;
  }
  for (size_t i = m->n; i-- > 0;) {
    double s = x[i];
    for (size_t j = i + 1; j < m->n; ++j) s -= m->row[i][j] * x[j];
    x[i] = s / m->row[i][i];
  }
}

int main(int argc, char *argv[]) {
  const size_t n = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
  if (n == 0) {
    fputs("usage: leontief_lu SECTORS\n", stderr);
    return EXIT_FAILURE;
  }

  matrix *m = matrix_new(n);
  double *demand = malloc(n * sizeof *demand), *output = malloc(n * sizeof *output);
  if (!demand || !output) abort();
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j < n; ++j) m->row[i][j] = entry(i, j, n);
    demand[i] = 10.0 + 90.0 * hash01(i, n);
  }

  size_t swaps = 0;
  if (!lu_factor(m, &swaps)) {
    fputs("singular system\n", stderr);
    return EXIT_FAILURE;
  }
  lu_solve(m, demand, output);

  double worst = 0.0, checksum = 0.0;
  for (size_t i = 0; i < n; ++i) {
    double r = -demand[i];
    for (size_t j = 0; j < n; ++j) r += entry(i, j, n) * output[j];
    worst = fmax(worst, fabs(r / output[i]));
    checksum += output[i] * (double)(i % 11 + 1);
  }
  printf("%zu sectors, %zu row swaps, residual %s\n", n, swaps, worst < 1e-8 ? "ok" : "LARGE");
  printf("checksum %.9e\n", checksum);

  free(output);
  free(demand);
  matrix_free(m);
  return EXIT_SUCCESS;
}
