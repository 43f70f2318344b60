#include <math.h>
#include <stdlib.h>
#include "pk.h"

#define STEPS_PER_HOUR 50
#define UNBOUND 0.7

static double lognormal(double median, double omega)
{
    double u = (rand() + 1.0) / (RAND_MAX + 2.0);
    double v = rand() / (RAND_MAX + 1.0);
    return median * exp(omega * sqrt(-2.0 * log(u)) * cos(2.0 * M_PI * v));
}

patient_t *cohort_draw(int n, unsigned seed)
{
    patient_t *all = malloc(n * sizeof *all);
    if (!all)
        return NULL;
    srand(seed);
    for (patient_t *p = all; p < all + n; p++) {
        double size = lognormal(76.0, 0.2) / 70.0;
        double renal = lognormal(85.0, 0.45) / 100.0;
        p->cl = lognormal(8.0, 0.25) * renal * pow(size, 0.75);
        p->v1 = lognormal(12.0, 0.3) * size;
        p->v2 = lognormal(8.0, 0.3) * size;
        p->q = lognormal(9.0, 0.3);
        p->vmax = lognormal(220.0, 0.3);
        p->km = 45.0;
    }
    return all;
}

static void slope(const patient_t *p, double rate, const double a[2], double da[2])
{
    double c = a[0] / p->v1;
    double exchange = p->q * (c - a[1] / p->v2);
    da[0] = rate - p->cl * c - p->vmax * c / (p->km + c) - exchange;
    da[1] = exchange;
}

static void rk4(const patient_t *p, double rate, double a[2], double h)
{
    double k[4][2], tmp[2];

    slope(p, rate, a, k[0]);
    for (int s = 1; s < 4; s++) {
        for (int j = 0; j < 2; j++)
            tmp[j] = a[j] + (s == 3 ? h : h / 2) * k[s - 1][j];
        slope(p, rate, tmp, k[s]);
    }
    for (int j = 0; j < 2; j++)
        a[j] += h / 6 * (k[0][j] + 2 * k[1][j] + 2 * k[2][j] + k[3][j]);
}

int pk_simulate(const patient_t *p, const regimen_t *reg, exposure_t *out)
{
    const double h = 1.0 / STEPS_PER_HOUR;
    const int period = (int)(reg->interval * STEPS_PER_HOUR);
    const int running = (int)(reg->duration * STEPS_PER_HOUR);
    double a[2] = { 0.0, 0.0 };

    *out = (exposure_t){ .trough = HUGE_VAL };
    for (int i = 0; i < 72 * STEPS_PER_HOUR; i++) {
        rk4(p, i % period < running ? reg->dose / reg->duration : 0.0, a, h);
        if (!isfinite(a[0]))
            return -1;
        if (i < 48 * STEPS_PER_HOUR)
            continue;
        double c = a[0] / p->v1;
        out->auc += c * h;
        out->trough = fmin(out->trough, c);
        for (int m = 0; m < N_MIC && UNBOUND * c > (2 << m); m++)
            out->hours_above[m] += h;
    }
    return 0;
}
