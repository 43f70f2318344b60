/* Correlates the gamma-ray logs of neighbouring boreholes by dynamic time warping.
 * args: 8000 8 19
 * quick: 1400 3 19
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STRETCH_PENALTY 1.5f
#define BEDS 160

typedef struct {
    int samples;
    float *gamma;
} WellLog;

static uint64_t state;

static float noise(void)
{
    uint64_t z = (state += 0x9e3779b97f4a7c15ULL);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return (float)(z >> 40) / 16777216.0f;
}

/* Every well passes through the same beds, but their thickness varies from well to well. */
static void drill(WellLog *w, const float *bed_gamma)
{
    float phase = 6.28f * noise();
    for (int i = 0; i < w->samples; i++) {
        float t = (float)i / w->samples;
        float age = t + 0.04f * sinf(3.14159f * t) * sinf(9.0f * t + phase);
        int bed = (int)(age * BEDS);
        if (bed >= BEDS)
            bed = BEDS - 1;
        w->gamma[i] = bed_gamma[bed] + 12.0f * (noise() - 0.5f);
    }
}

static float min3(float a, float b, float c)
{
    float m = a < b ? a : b;
    return m < c ? m : c;
}

/* Fills acc, (a->samples + 1) rows of (b->samples + 1), and returns the total misfit. */
static float warp(const WellLog *a, const WellLog *b, float *acc)
{
    const size_t ld = (size_t)b->samples + 1;

    acc[0] = 0.0f;
    for (int j = 1; j <= b->samples; j++)
        acc[j] = INFINITY;
    for (int i = 1; i <= a->samples; i++) {
        acc[i * ld] = INFINITY;
        for (int j = 1; j <= b->samples; j++) {
            float misfit = fabsf(a->gamma[i - 1] - b->gamma[j - 1]);
            acc[i * ld + j] = misfit + min3(acc[(i - 1) * ld + j - 1],
                                            acc[(i - 1) * ld + j] + STRETCH_PENALTY,
                                            acc[i * ld + j - 1] + STRETCH_PENALTY);
        }
    }
    return acc[a->samples * ld + b->samples];
}

/* Follows the path back; returns the largest depth shift on it, in samples. */
static int trace(const float *acc, int i, int j, uint32_t *hash)
{
    const size_t ld = (size_t)j + 1;
    int shift = 0;

    while (i > 0 && j > 0) {
        float diag = acc[(i - 1) * ld + j - 1];
        float up = acc[(i - 1) * ld + j] + STRETCH_PENALTY;
        float left = acc[i * ld + j - 1] + STRETCH_PENALTY;
        if (abs(i - j) > shift)
            shift = abs(i - j);
        *hash = (*hash ^ (uint32_t)(i - j)) * 16777619u;
        if (diag <= up && diag <= left) {
            i--;
            j--;
        } else if (up <= left) {
            i--;
        } else {
            j--;
        }
    }
    return shift;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s samples wells seed\n", argv[0]);
        return 1;
    }
    int samples = atoi(argv[1]), nwells = atoi(argv[2]);
    state = strtoull(argv[3], NULL, 10);
    if (samples < 10 || nwells < 2) {
        fprintf(stderr, "need at least 10 samples and 2 wells\n");
        return 1;
    }

    float bed_gamma[BEDS];
    for (int b = 0; b < BEDS; b++)
        bed_gamma[b] = 20.0f + 130.0f * noise();

    WellLog *wells = malloc(nwells * sizeof *wells);
    float *acc = malloc(((size_t)samples + 1) * ((size_t)samples + 1) * sizeof *acc);
    if (!wells || !acc)
        return 1;
    for (int w = 0; w < nwells; w++) {
        wells[w].samples = samples - (int)(0.1f * samples * noise());
        wells[w].gamma = malloc(wells[w].samples * sizeof(float));
        if (!wells[w].gamma)
            return 1;
        drill(&wells[w], bed_gamma);
    }

    uint32_t hash = 2166136261u;
    for (int w = 0; w + 1 < nwells; w++) {
        float misfit = warp(&wells[w], &wells[w + 1], acc);
        int shift = trace(acc, wells[w].samples, wells[w + 1].samples, &hash);
        printf("wells %d-%d: misfit %.2f, largest shift %d\n", w, w + 1, misfit, shift);
    }
    printf("checksum %08x\n", (unsigned)hash);

    for (int w = 0; w < nwells; w++)
        free(wells[w].gamma);
    free(wells);
    free(acc);
    return 0;
}
