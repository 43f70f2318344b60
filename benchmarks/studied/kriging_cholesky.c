/* Interpolates rain gauge readings by simple kriging, using a Cholesky factorization.
 * args: 2050 3
 * quick: 500 3
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RANGE_KM 15.0
#define NUGGET 0.05

typedef struct { double x, y, rain; } Gauge;

static double frand(unsigned *s)
{
    *s = *s * 1103515245u + 12345u;
    return (*s >> 8) / 16777216.0;
}

static double covariance(const Gauge *g, double x, double y)
{
    double dx = g->x - x, dy = g->y - y;
    return exp(-sqrt(dx * dx + dy * dy) / RANGE_KM);
}

/* Overwrites the lower triangle of a with L. Returns 0, or the failing pivot (1-based). */
static int cholesky(double *a, int n, int lda)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = a[i * lda + j];
            for (int k = 0; k < j; k++)
                sum -= a[i * lda + k] * a[j * lda + k];
            if (j < i) {
                a[i * lda + j] = sum / a[j * lda + j];
            } else {
                if (sum <= 0)
                    return i + 1;
                a[i * lda + i] = sqrt(sum);
            }
        }
    }
    return 0;
}

/* Solves L L^T x = b in place. */
static void cholesky_solve(const double *l, int n, int lda, double *b)
{
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++)
            b[i] -= l[i * lda + k] * b[k];
        b[i] /= l[i * lda + i];
    }
    for (int i = n - 1; i >= 0; i--) {
        for (int k = i + 1; k < n; k++)
            b[i] -= l[k * lda + i] * b[k];
        b[i] /= l[i * lda + i];
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || atoi(argv[1]) < 1) {
        fprintf(stderr, "usage: %s gauges seed\n", argv[0]);
        return 1;
    }
    int n = atoi(argv[1]);
    unsigned seed = (unsigned)atoi(argv[2]);
    int lda = (n + 7) & ~7;

    Gauge *g = malloc(n * sizeof *g);
    double *cov = calloc((size_t)n * lda, sizeof *cov);
    double *w = malloc(n * sizeof *w);
    if (!g || !cov || !w) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }

    double mean = 0;
    for (int i = 0; i < n; i++) {
        g[i].x = 100 * frand(&seed);
        g[i].y = 100 * frand(&seed);
        g[i].rain = 40 + 15 * sin(g[i].x / 13) * cos(g[i].y / 21) + 2 * frand(&seed);
        mean += g[i].rain / n;
    }
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++)
            cov[i * lda + j] = covariance(&g[i], g[j].x, g[j].y);
        cov[i * lda + i] = 1 + NUGGET;
        w[i] = g[i].rain - mean;
    }

    int info = cholesky(cov, n, lda);
    if (info) {
        fprintf(stderr, "covariance is not positive definite at pivot %d\n", info);
        return 1;
    }
    cholesky_solve(cov, n, lda, w);

    double logdet = 0, checksum = 0;
    for (int i = 0; i < n; i++)
        logdet += 2 * log(cov[i * lda + i]);
    for (int cell = 0; cell < 100; cell++) {
        double estimate = mean;
        for (int i = 0; i < n; i++)
            estimate += w[i] * covariance(&g[i], 5 + 10 * (cell % 10), 5 + 10 * (cell / 10));
        checksum += estimate * (1 + cell % 7);
    }
    printf("mean %.4f mm, log det %.6f, checksum %.6f\n", mean, logdet, checksum);

    free(w);
    free(cov);
    free(g);
    return 0;
}
