/* Snow pack, soil store and two linear reservoirs, at a daily step. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "model.h"

double *dvector(int n)
{
    double *v = calloc(n, sizeof(double));
    if (v == NULL) {
        fprintf(stderr, "dvector: no room for %d values\n", n);
        exit(1);
    }
    return v;
}

void run_model(const Forcing *met, const double *par, double *flow)
{
    double snow = 0.0, soil = 0.5 * par[P_FC], upper = 0.0, lower = 20.0;

    for (int t = 0; t < met->ndays; t++) {
        double water = 0.0;
        if (met->temp[t] < 0.0) {
            snow += met->rain[t];
        } else {
            double melt = fmin(snow, par[P_MELT] * met->temp[t]);
            snow -= melt;
            water = met->rain[t] + melt;
        }
        double wet = fmin(1.0, soil / par[P_FC]);
        double recharge = water * pow(wet, par[P_BETA]);
        soil += water - recharge - met->pet[t] * wet;

        upper += recharge;
        double perc = fmin(upper, par[P_PERC]);
        upper -= perc;
        lower += perc;
        flow[t] = par[P_KFAST] * upper + par[P_KSLOW] * lower;
        upper *= 1.0 - par[P_KFAST];
        lower *= 1.0 - par[P_KSLOW];
    }
}

double nash_sutcliffe(const double *obs, const double *sim, int n)
{
    double mean = 0.0, err = 0.0, var = 0.0;

    for (int t = 0; t < n; t++)
        mean += obs[t];
    mean /= n;
    for (int t = 0; t < n; t++) {
        err += (obs[t] - sim[t]) * (obs[t] - sim[t]);
        var += (obs[t] - mean) * (obs[t] - mean);
    }
    return 1.0 - err / var;
}

/* Gives more weight to low flows. */
double log_nash_sutcliffe(const double *obs, const double *sim, int n)
{
    double *lo = dvector(n), *ls = dvector(n);

    for (int t = 0; t < n; t++) {
        lo[t] = log(obs[t] + 0.01);
        ls[t] = log(sim[t] + 0.01);
    }
    double e = nash_sutcliffe(lo, ls, n);
    free(lo);
    free(ls);
    return e;
}
