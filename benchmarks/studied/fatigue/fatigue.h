#ifndef FATIGUE_H
#define FATIGUE_H

#include <stddef.h>

#define N_SAMPLES 24000
#define DT 0.025

typedef struct {
    double *v;
    size_t len, cap;
} dvec;

/* Ten minutes of tower base bending moments, in MNm. */
void tower_moments(double wind, unsigned seed, double *fore_aft, double *side);

/* Replaces the contents of out with one range per half cycle. */
void rainflow(const double *x, int n, dvec *out);

/* Damage on a two-slope S-N curve; category is in MPa at two million cycles. */
double miner_sum(const dvec *ranges, double category);

#endif
