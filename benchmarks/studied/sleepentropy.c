/* Tracks the multiscale sample entropy of heartbeat intervals through a night of sleep.
 * args: 70 3600
 * quick: 25 1200
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SCALES 5
#define EMBED 2
#define TOLERANCE 0.2

typedef struct {
    double *v;
    size_t len;
} series;

enum stage { LIGHT, DEEP, REM, STAGES };
static const char *const stage_name[STAGES] = {"light", "deep", "REM"};

static series series_new(size_t len) {
    series s = {malloc(len * sizeof(double)), len};
    if (!s.v) {
        perror("series_new");
        exit(1);
    }
    return s;
}

static series slice(series s, size_t from, size_t len) {
    return (series){s.v + from, len};
}

static double mean(series s) {
    double total = 0;
    for (size_t i = 0; i < s.len; i++)
        total += s.v[i];
    return total / s.len;
}

static double stddev(series s) {
    double m = mean(s), total = 0;
    for (size_t i = 0; i < s.len; i++)
        total += (s.v[i] - m) * (s.v[i] - m);
    return sqrt(total / (s.len - 1));
}

static double gauss(void) {
    double total = -6;
    for (int i = 0; i < 12; i++)
        total += (double)rand() / RAND_MAX;
    return total;
}

static enum stage stage_of(size_t epoch) {
    static const enum stage cycle[] = {LIGHT, DEEP, DEEP, LIGHT, REM};
    return cycle[epoch % 5];
}

/* Intervals in ms: slow drift, breathing, noise and the odd premature beat. */
static series record_night(size_t epochs, size_t beats) {
    static const double breathing[STAGES] = {22, 40, 9}, wander[STAGES] = {7, 3, 12};
    series rr = series_new(epochs * beats);
    double drift = 0;
    for (size_t i = 0; i < rr.len; i++) {
        enum stage st = stage_of(i / beats);
        drift = 0.96 * drift + wander[st] * gauss();
        rr.v[i] = 980 + drift + breathing[st] * sin(1.45 * i) + 6 * gauss();
        if (rand() % 400 == 0)
            rr.v[i] *= 0.6;
    }
    return rr;
}

/* Returns a copy without the beats that are far from the mean. */
static series drop_ectopic(series rr) {
    series out = series_new(rr.len);
    double m = mean(rr);
    out.len = 0;
    for (size_t i = 0; i < rr.len; i++)
        if (fabs(rr.v[i] - m) < 0.25 * m)
            out.v[out.len++] = rr.v[i];
    return out;
}

static series coarse_grain(series s, size_t scale) {
    series out = series_new(s.len / scale);
    for (size_t i = 0; i < out.len; i++)
        out.v[i] = mean(slice(s, i * scale, scale));
    return out;
}

/* NAN when no templates match. */
static double sample_entropy(series s, double r) {
    long shorter = 0, longer = 0;
    for (size_t i = 0; i + EMBED < s.len; i++) {
        for (size_t j = i + 1; j + EMBED < s.len; j++) {
            size_t k = 0;
            while (k <= EMBED && fabs(s.v[i + k] - s.v[j + k]) <= r)
                k++;
            if (k >= EMBED)
                shorter++;
            if (k > EMBED)
                longer++;
        }
    }
    return longer ? log((double)shorter / longer) : NAN;
}

int main(int argc, char **argv) {
    int epochs = argc > 1 ? atoi(argv[1]) : 20;
    int beats = argc > 2 ? atoi(argv[2]) : 1200;
    if (epochs < 5 || beats < 200) {
        fprintf(stderr, "need at least 5 epochs of 200 beats\n");
        return 1;
    }
    srand(60);
    series night = record_night(epochs, beats);
    double complexity[STAGES] = {0};
    int seen[STAGES] = {0};

    for (int e = 0; e < epochs; e++) {
        series clean = drop_ectopic(slice(night, (size_t)e * beats, beats));
        double sd = stddev(clean), area = 0;
        printf("%3d %-5s hr %5.1f sdnn %5.1f  mse", e, stage_name[stage_of(e)], 60000 / mean(clean), sd);
        for (size_t scale = 1; scale <= SCALES; scale++) {
            series coarse = coarse_grain(clean, scale);
            double h = sample_entropy(coarse, TOLERANCE * sd);
            printf(" %.4f", h);
            area += h;
            free(coarse.v);
        }
        printf("\n");
        if (!isnan(area)) {
            complexity[stage_of(e)] += area;
            seen[stage_of(e)]++;
        }
        free(clean.v);
    }

    for (int st = 0; st < STAGES; st++)
        if (seen[st])
            printf("%-5s complexity index %.5f over %d epochs\n", stage_name[st], complexity[st] / seen[st], seen[st]);
    free(night.v);
    return 0;
}
