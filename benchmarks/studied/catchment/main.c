/* Calibrates a rainfall-runoff model by GLUE sampling and reports the behavioural parameter ranges.
 * args: 7500 12 log
 * quick: 600 6 log
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "model.h"

#define WARMUP    365
#define THRESHOLD 0.7

static const struct { const char *name; double lo, hi, truth; } prior[NPAR] = {
    { "melt",  1.0,   6.0,   3.2   },
    { "fc",    80.0,  450.0, 220.0 },
    { "beta",  1.0,   5.0,   2.4   },
    { "perc",  0.2,   4.0,   1.3   },
    { "kfast", 0.05,  0.5,   0.22  },
    { "kslow", 0.002, 0.08,  0.02  },
};

typedef struct { double par[NPAR], score; int id; } Sample;

static double uniform(double lo, double hi)
{
    return lo + (hi - lo) * (rand() + 0.5) / (RAND_MAX + 1.0);
}

static void make_weather(Forcing *met, int ndays)
{
    int raining = 0;

    met->ndays = ndays;
    met->rain = dvector(ndays);
    met->temp = dvector(ndays);
    met->pet = dvector(ndays);
    for (int t = 0; t < ndays; t++) {
        raining = uniform(0, 1) < (raining ? 0.65 : 0.25);
        met->rain[t] = raining ? -7.0 * log(uniform(0, 1)) : 0.0;
        met->temp[t] = 7.0 - 11.0 * cos(2 * M_PI * t / 365.0) + uniform(-4, 4);
        met->pet[t] = fmax(0.0, 0.18 * met->temp[t]);
    }
}

int main(int argc, char *argv[])
{
    if (argc < 3 || atoi(argv[1]) < 1 || atoi(argv[2]) < 2) {
        fprintf(stderr, "usage: %s samples years [log]\n", argv[0]);
        return 1;
    }
    int nsamples = atoi(argv[1]), ndays = 365 * atoi(argv[2]);
    Objective fit = argc > 3 && strcmp(argv[3], "log") == 0 ? log_nash_sutcliffe : nash_sutcliffe;
    double *obs = dvector(ndays), *sim = dvector(ndays), truth[NPAR];
    Forcing met;

    srand(1976);
    make_weather(&met, ndays);
    for (int p = 0; p < NPAR; p++)
        truth[p] = prior[p].truth;
    run_model(&met, truth, obs);
    for (int t = 0; t < ndays; t++)
        obs[t] *= uniform(0.85, 1.15);  /* gauge error */

    Sample *kept = NULL;
    int nkept = 0, room = 0, best = 0;
    for (int i = 0; i < nsamples; i++) {
        Sample s = { .id = i };
        for (int p = 0; p < NPAR; p++)
            s.par[p] = uniform(prior[p].lo, prior[p].hi);
        run_model(&met, s.par, sim);
        s.score = fit(obs + WARMUP, sim + WARMUP, ndays - WARMUP);
        if (s.score <= THRESHOLD)
            continue;
        if (nkept == room) {
            room = room ? 2 * room : 64;
            if ((kept = realloc(kept, room * sizeof *kept)) == NULL) {
                fprintf(stderr, "out of memory\n");
                return 1;
            }
        }
        kept[nkept++] = s;
        if (s.score > kept[best].score)
            best = nkept - 1;
    }

    printf("%d of %d parameter sets are behavioural\n", nkept, nsamples);
    if (nkept > 0) {
        printf("best is set %d, efficiency %.5f\n", kept[best].id, kept[best].score);
        for (int p = 0; p < NPAR; p++) {
            double w = 0.0, m = 0.0, m2 = 0.0;
            for (int i = 0; i < nkept; i++) {
                double like = kept[i].score - THRESHOLD, x = kept[i].par[p];
                w += like;
                m += like * x;
                m2 += like * x * x;
            }
            m /= w;
            printf("%-6s true %9.4f  best %9.4f  mean %9.4f  sd %8.4f\n", prior[p].name,
                   truth[p], kept[best].par[p], m, sqrt(fmax(0.0, m2 / w - m * m)));
        }
    }
    free(kept);
    free(obs);
    free(sim);
    free(met.rain);
    free(met.temp);
    free(met.pet);
    return 0;
}
