#include <math.h>

#include "fatigue.h"

static unsigned rng;

static double white(void)
{
    rng ^= rng << 13;
    rng ^= rng >> 17;
    rng ^= rng << 5;
    return (rng / 4294967296.0 - 0.5) * sqrt(12.0);
}

void tower_moments(double wind, unsigned seed, double *fore_aft, double *side)
{
    const double w = 2 * M_PI * 0.31, keep = exp(-DT * wind / 120);
    const double sigma = 0.14 * (0.75 * wind + 5.6) * sqrt(1 - keep * keep);
    const double mean = wind < 11.5 ? 0.3 * wind * wind : 456 / wind;
    double gust = 0, x = mean, vx = 0, y = 0, vy = 0;

    rng = seed * 2654435761u | 1;
    for (int i = 0; i < N_SAMPLES; i++) {
        gust = keep * gust + sigma * white();
        double blade = 0.03 * mean * sin(2 * M_PI * 0.62 * i * DT);
        vx += DT * (w * w * (mean * (1 + gust / wind) + blade - x) - 0.16 * w * vx);
        vy += DT * (w * w * (0.15 * wind * white() - y) - 0.02 * w * vy);
        x += DT * vx;
        y += DT * vy;
        fore_aft[i] = x + 0.05 * white();
        side[i] = y + 0.05 * white();
    }
}
