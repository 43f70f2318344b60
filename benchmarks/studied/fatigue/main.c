/* Estimates the fatigue life around a wind turbine tower weld by rainflow counting.
 * args: 21
 * quick: 1
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fatigue.h"

#define N_SPOTS 18
#define SECTION_MODULUS 0.42 /* m^3 */

/* Share of the year in a 1 m/s bin, Rayleigh wind with a mean of 8.5 m/s. */
static double bin_share(double v)
{
    double k = M_PI / (4 * 8.5 * 8.5);
    return exp(-k * (v - 0.5) * (v - 0.5)) - exp(-k * (v + 0.5) * (v + 0.5));
}

int main(int argc, char **argv)
{
    static double fore_aft[N_SAMPLES], side[N_SAMPLES], stress[N_SAMPLES];
    double yearly[N_SPOTS] = { 0 };
    dvec ranges = { 0 };
    int seeds = argc > 1 ? atoi(argv[1]) : 6;

    if (seeds < 1) {
        fprintf(stderr, "error: need at least one seed per wind speed\n");
        return 1;
    }
    for (int wind = 4; wind <= 25; wind++) {
        double repeats = bin_share(wind) * 365.25 * 86400 / (N_SAMPLES * DT) / seeds;
        size_t cycles = 0;

        for (int seed = 0; seed < seeds; seed++) {
            tower_moments(wind, 1000u * wind + seed, fore_aft, side);
            for (int spot = 0; spot < N_SPOTS; spot++) {
                double c = cos(M_PI * spot / N_SPOTS), s = sin(M_PI * spot / N_SPOTS);

                for (int i = 0; i < N_SAMPLES; i++)
                    stress[i] = (fore_aft[i] * c + side[i] * s) / SECTION_MODULUS;
                rainflow(stress, N_SAMPLES, &ranges);
                yearly[spot] += repeats * miner_sum(&ranges, 80.0);
                cycles += ranges.len / 2;
            }
        }
        printf("wind %2d m/s: %zu cycles\n", wind, cycles);
    }
    for (int spot = 0; spot < N_SPOTS; spot++)
        printf("%3d deg: damage %.5e per year, life %.1f years\n",
               180 * spot / N_SPOTS, yearly[spot], 1 / yearly[spot]);
    free(ranges.v);
    return 0;
}
