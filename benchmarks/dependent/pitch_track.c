/* Pitch tracking for a voice clinic: Viterbi decoding of the most likely pitch
 * contour through noisy per-frame candidates, any bin may follow any other.
 * args: 600 5000
 * quick: 240 1000
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int bins, frames;
    double *log_trans;  /* [from * bins + to] */
    double *score, *next;
    int *back;          /* [frame * bins + to] */
    int *path;
} Tracker;

typedef struct {
    double truth;       /* all in bins */
    double heard;
    double clarity;
} Frame;

static uint64_t rng_state = 7;

static double uniform(void)
{
    uint64_t z = (rng_state += 0x9e3779b97f4a7c15ULL);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
    return (double)((z ^ (z >> 31)) >> 11) / 9007199254740992.0;
}

static void *xcalloc(size_t n, size_t size)
{
    void *p = calloc(n, size);
    if (!p) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return p;
}

static void tracker_init(Tracker *tr, int bins, int frames)
{
    tr->bins = bins;
    tr->frames = frames;
    tr->log_trans = xcalloc((size_t)bins * bins, sizeof(double));
    tr->score = xcalloc(bins, sizeof(double));
    tr->next = xcalloc(bins, sizeof(double));
    tr->back = xcalloc((size_t)frames * bins, sizeof(int));
    tr->path = xcalloc(frames, sizeof(int));
    for (int i = 0; i < bins; ++i) {
        double total = 0.0;
        for (int j = 0; j < bins; ++j) {
            double w = exp(-abs(i - j) * 150.0 / bins) + 1e-7;
            tr->log_trans[i * bins + j] = w;
            total += w;
        }
        for (int j = 0; j < bins; ++j)
            tr->log_trans[i * bins + j] = log(tr->log_trans[i * bins + j] / total);
    }
}

static double log_emission(const Frame *f, int bin)
{
    double d = (bin - f->heard) / 3.0;
    return log(f->clarity / (1.0 + d * d) + 0.02 * (1.0 - f->clarity));
}

static void tracker_step(Tracker *tr, const Frame *f, int t)
{
    for (int to = 0; to < tr->bins; ++to) {
        double best = -HUGE_VAL;
        int arg = 0;
        for (int from = 0; from < tr->bins; ++from) {
            double s = tr->score[from] + tr->log_trans[from * tr->bins + to];
            if (s > best) {
                best = s;
                arg = from;
            }
        }
        tr->next[to] = best + log_emission(f, to);
        tr->back[(size_t)t * tr->bins + to] = arg;
    }
    double *tmp = tr->score;
    tr->score = tr->next;
    tr->next = tmp;
}

static double tracker_decode(Tracker *tr, const Frame *rec)
{
    for (int i = 0; i < tr->bins; ++i)
        tr->score[i] = log_emission(&rec[0], i);
    for (int t = 1; t < tr->frames; ++t)
        tracker_step(tr, &rec[t], t);

    int last = 0;
    for (int i = 1; i < tr->bins; ++i)
        if (tr->score[i] > tr->score[last])
            last = i;
    tr->path[tr->frames - 1] = last;
    for (int t = tr->frames - 1; t > 0; --t)
        tr->path[t - 1] = tr->back[(size_t)t * tr->bins + tr->path[t]];
    return tr->score[last];
}

int main(int argc, char **argv)
{
    int bins = argc > 1 ? atoi(argv[1]) : 600;
    int frames = argc > 2 ? atoi(argv[2]) : 5000;
    if (bins < 8 || frames < 2) {
        fputs("usage: pitch_track bins frames\n", stderr);
        return EXIT_FAILURE;
    }

    Frame *rec = xcalloc(frames, sizeof *rec);
    for (int t = 0; t < frames; ++t) {
        rec[t].truth = bins * (0.4 + 0.2 * sin(t * 0.011) + 0.015 * sin(t * 0.35));
        rec[t].heard = rec[t].truth + 6.0 * (uniform() - 0.5);
        if (uniform() < 0.15)
            rec[t].heard += bins / 3.0;     /* octave error */
        rec[t].clarity = 0.3 + 0.65 * uniform();
    }

    Tracker tr;
    tracker_init(&tr, bins, frames);
    double logp = tracker_decode(&tr, rec);

    double raw = 0.0, err = 0.0;
    uint32_t hash = 2166136261u;
    for (int t = 0; t < frames; ++t) {
        raw += fabs(rec[t].heard - rec[t].truth);
        err += fabs(tr.path[t] - rec[t].truth);
        hash = (hash ^ (uint32_t)tr.path[t]) * 16777619u;
    }
    printf("log probability %.4f\n", logp);
    printf("mean error in bins: raw %.3f, tracked %.3f\n", raw / frames, err / frames);
    printf("checksum %08x\n", (unsigned)hash);

    free(tr.log_trans);
    free(tr.score);
    free(tr.next);
    free(tr.back);
    free(tr.path);
    free(rec);
    return 0;
}
