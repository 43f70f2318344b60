/* Interpolates rain gauge totals over a catchment by kriging, with a Cholesky factorization.
 * args: 2000 5
 * quick: 420 5
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define EXTENT_KM 200.0
#define RANGE_KM 25.0
#define SILL 90.0
#define NUGGET 4.0
#define MAP_CELLS 24

typedef struct {
    size_t rows, cols;
    double *data;
} Matrix;

typedef struct {
    double x, y, mm;
} Gauge;

#define AT(m, i, j) ((m)->data[(i) * (m)->cols + (j)])

static double frand(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) / 16777216.0;
}

static double covariance(double dx, double dy)
{
    return SILL * exp(-sqrt(dx * dx + dy * dy) / RANGE_KM);
}

/* Overwrites the lower triangle with L. Returns -1 if the matrix is not positive definite. */
static int cholesky(Matrix *a)
{
    for (size_t i = 0; i < a->rows; i++) {
        for (size_t j = 0; j <= i; j++) {
            double sum = AT(a, i, j);
            for (size_t k = 0; k < j; k++)
                sum -= AT(a, i, k) * AT(a, j, k);
            if (j < i) {
                AT(a, i, j) = sum / AT(a, j, j);
            } else {
                if (sum <= 0.0)
                    return -1;
                AT(a, i, i) = sqrt(sum);
            }
        }
    }
    return 0;
}

/* Solves L L' x = b in place. */
static void cholesky_solve(const Matrix *l, double *b)
{
    size_t n = l->rows;
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; k < i; k++)
            b[i] -= AT(l, i, k) * b[k];
        b[i] /= AT(l, i, i);
    }
    for (size_t i = n; i-- > 0;) {
        for (size_t k = i + 1; k < n; k++)
            b[i] -= AT(l, k, i) * b[k];
        b[i] /= AT(l, i, i);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || atoi(argv[1]) < 1) {
        fprintf(stderr, "usage: %s gauges seed\n", argv[0]);
        return 1;
    }
    size_t n = (size_t)atoi(argv[1]);
    unsigned seed = (unsigned)atoi(argv[2]);

    Gauge *g = malloc(n * sizeof *g);
    double *weights = malloc(n * sizeof *weights);
    Matrix cov = {n, n, calloc(n * n, sizeof(double))};
    if (!g || !weights || !cov.data) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }

    double mean = 0.0;
    for (size_t i = 0; i < n; i++) {
        g[i].x = EXTENT_KM * frand(&seed);
        g[i].y = EXTENT_KM * frand(&seed);
        g[i].mm = 35.0 + 14.0 * sin(g[i].x / 31.0) * cos(g[i].y / 19.0) + 6.0 * frand(&seed);
        mean += g[i].mm;
    }
    mean /= n;

    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++)
            AT(&cov, i, j) = covariance(g[i].x - g[j].x, g[i].y - g[j].y);
        AT(&cov, i, i) = SILL + NUGGET;
        weights[i] = g[i].mm - mean;
    }

    if (cholesky(&cov) != 0) {
        fprintf(stderr, "covariance matrix is not positive definite\n");
        return 1;
    }
    cholesky_solve(&cov, weights);

    double logdet = 0.0;
    for (size_t i = 0; i < n; i++)
        logdet += 2.0 * log(AT(&cov, i, i));

    double total = 0.0, checksum = 0.0, cell = EXTENT_KM / MAP_CELLS;
    for (int r = 0; r < MAP_CELLS; r++) {
        for (int c = 0; c < MAP_CELLS; c++) {
            double mm = mean;
            for (size_t i = 0; i < n; i++)
                mm += weights[i] * covariance((c + 0.5) * cell - g[i].x, (r + 0.5) * cell - g[i].y);
            total += mm;
            checksum += mm * (1 + (r * MAP_CELLS + c) % 13);
        }
    }
    printf("areal rainfall %.5f mm, log determinant %.5f\n", total / (MAP_CELLS * MAP_CELLS), logdet);
    printf("checksum %.6f\n", checksum);

    free(cov.data);
    free(weights);
    free(g);
    return 0;
}
