/* Decodes which household appliances are on from a smart meter's readings with a Viterbi pass.
 * args: 9 2600 3
 * quick: 7 900 3
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_APPLIANCES 10
#define NOISE_WATTS 18.0

static const double watts[MAX_APPLIANCES] = {120, 2000, 65, 800, 1450, 310, 45, 2700, 530, 190};
static const double p_switch[MAX_APPLIANCES] = {.05, .02, .01, .03, .008, .015, .02, .006, .012, .025};

/* A state is a bit mask of the appliances that are on. */
typedef struct {
    int nstates;
    double **log_trans; /* [from][to] */
    double *mean;
} Model;

static unsigned long long seed;

static double uniform(void)
{
    seed = seed * 2862933555777941757ULL + 3037000493ULL;
    return ((seed >> 11) + 0.5) / 9007199254740992.0;
}

static double gaussian(void)
{
    double r = sqrt(-2.0 * log(uniform()));
    return r * cos(6.283185307179586 * uniform());
}

static void *must_alloc(size_t bytes)
{
    void *p = malloc(bytes);
    if (!p) {
        fprintf(stderr, "cannot allocate %zu bytes\n", bytes);
        exit(1);
    }
    return p;
}

static void model_init(Model *m, int appliances)
{
    m->nstates = 1 << appliances;
    m->mean = must_alloc(m->nstates * sizeof(double));
    m->log_trans = must_alloc(m->nstates * sizeof(double *));
    for (int s = 0; s < m->nstates; s++) {
        m->mean[s] = 0;
        for (int a = 0; a < appliances; a++)
            if (s >> a & 1)
                m->mean[s] += watts[a];
        m->log_trans[s] = must_alloc(m->nstates * sizeof(double));
        for (int to = 0; to < m->nstates; to++) {
            double p = 1;
            for (int a = 0; a < appliances; a++)
                p *= ((s ^ to) >> a & 1) ? p_switch[a] : 1 - p_switch[a];
            m->log_trans[s][to] = log(p);
        }
    }
}

static double log_emit(const Model *m, int state, double reading)
{
    double z = (reading - m->mean[state]) / NOISE_WATTS;
    return -0.5 * z * z;
}

static double viterbi(const Model *m, const double *obs, int len, int *path)
{
    int n = m->nstates;
    double *score = must_alloc(n * sizeof(double));
    double *next = must_alloc(n * sizeof(double));
    unsigned short *back = must_alloc((size_t)len * n * sizeof *back);

    for (int s = 0; s < n; s++)
        score[s] = log_emit(m, s, obs[0]);

    for (int t = 1; t < len; t++) {
        for (int s = 0; s < n; s++) {
            double best = -INFINITY;
            int from = 0;
            for (int p = 0; p < n; p++) {
                double v = score[p] + m->log_trans[p][s];
                if (v > best) {
                    best = v;
                    from = p;
                }
            }
            next[s] = best + log_emit(m, s, obs[t]);
            back[(size_t)t * n + s] = (unsigned short)from;
        }
        double *swap = score;
        score = next;
        next = swap;
    }

    int last = 0;
    for (int s = 1; s < n; s++)
        if (score[s] > score[last])
            last = s;
    double result = score[last];
    path[len - 1] = last;
    for (int t = len - 1; t > 0; t--)
        path[t - 1] = back[(size_t)t * n + path[t]];

    free(score);
    free(next);
    free(back);
    return result;
}

int main(int argc, char **argv)
{
    int appliances = argc > 1 ? atoi(argv[1]) : 6;
    int minutes = argc > 2 ? atoi(argv[2]) : 1440;
    seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
    if (appliances < 1 || appliances > MAX_APPLIANCES || minutes < 1) {
        fprintf(stderr, "usage: %s appliances(1-%d) minutes seed\n", argv[0], MAX_APPLIANCES);
        return 1;
    }

    Model model;
    model_init(&model, appliances);

    double *readings = must_alloc(minutes * sizeof(double));
    int *truth = must_alloc(minutes * sizeof(int));
    int *path = must_alloc(minutes * sizeof(int));
    int state = 0;
    for (int t = 0; t < minutes; t++) {
        for (int a = 0; a < appliances; a++)
            if (uniform() < p_switch[a])
                state ^= 1 << a;
        truth[t] = state;
        readings[t] = model.mean[state] + NOISE_WATTS * gaussian();
    }

    double loglik = viterbi(&model, readings, minutes, path);

    int correct = 0;
    unsigned check = 5381;
    for (int t = 0; t < minutes; t++) {
        correct += path[t] == truth[t];
        check = check * 33 + path[t];
    }
    printf("log score %.4f, %d of %d minutes right\n", loglik, correct, minutes);
    printf("checksum %u\n", check);

    for (int s = 0; s < model.nstates; s++)
        free(model.log_trans[s]);
    free(model.log_trans);
    free(model.mean);
    free(readings);
    free(truth);
    free(path);
    return 0;
}
