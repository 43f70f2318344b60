/* Tags a synthetic text with the most likely part-of-speech sequence (HMM Viterbi decoding).
 * args: 400 5000 7000
 * quick: 80 500 2500
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int ntags, nwords;
    double *start;  /* log P(tag) */
    double **trans; /* log P(to | from), indexed [from][to] */
    double **emit;  /* log P(word | tag), indexed [tag][word] */
} Hmm;

static unsigned long long state = 88172645463325252ULL;

static double uniform(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return ((state >> 12) + 0.5) / 4503599627370496.0;
}

static void *xmalloc(size_t bytes)
{
    void *p = malloc(bytes);
    if (!p) {
        perror("malloc");
        exit(1);
    }
    return p;
}

/* A heavy-tailed distribution over n outcomes, as log probabilities. */
static double *random_distribution(int n)
{
    double *p = xmalloc(n * sizeof *p), sum = 0;
    for (int i = 0; i < n; i++) {
        double u = uniform();
        p[i] = 1 / (u * u);
        sum += p[i];
    }
    for (int i = 0; i < n; i++)
        p[i] = log(p[i] / sum);
    return p;
}

static int sample(const double *logp, int n)
{
    double u = uniform();
    int i = 0;
    while (i < n - 1 && (u -= exp(logp[i])) > 0)
        i++;
    return i;
}

static double viterbi(const Hmm *hmm, const int *words, int len, int *tags)
{
    int n = hmm->ntags;
    double *prev = xmalloc(n * sizeof *prev);
    double *cur = xmalloc(n * sizeof *cur);
    int *back = xmalloc((size_t)len * n * sizeof *back);

    for (int s = 0; s < n; s++)
        prev[s] = hmm->start[s] + hmm->emit[s][words[0]];

    for (int t = 1; t < len; t++) {
        for (int s = 0; s < n; s++) {
            double best = -INFINITY;
            int from = 0;
            for (int p = 0; p < n; p++) {
                double score = prev[p] + hmm->trans[p][s];
                if (score > best) {
                    best = score;
                    from = p;
                }
            }
            cur[s] = best + hmm->emit[s][words[t]];
            back[t * n + s] = from;
        }
        double *tmp = prev;
        prev = cur;
        cur = tmp;
    }

    int last = 0;
    for (int s = 1; s < n; s++)
        if (prev[s] > prev[last])
            last = s;
    double logprob = prev[last];
    tags[len - 1] = last;
    for (int t = len - 1; t > 0; t--)
        tags[t - 1] = back[t * n + tags[t]];

    free(back);
    free(cur);
    free(prev);
    return logprob;
}

int main(int argc, char **argv)
{
    if (argc != 4 || atoi(argv[1]) < 1 || atoi(argv[2]) < 1 || atoi(argv[3]) < 1) {
        fprintf(stderr, "usage: %s tags vocabulary text_length\n", argv[0]);
        return 1;
    }
    Hmm hmm = { .ntags = atoi(argv[1]), .nwords = atoi(argv[2]) };
    int len = atoi(argv[3]);

    hmm.start = random_distribution(hmm.ntags);
    hmm.trans = xmalloc(hmm.ntags * sizeof *hmm.trans);
    hmm.emit = xmalloc(hmm.ntags * sizeof *hmm.emit);
    for (int s = 0; s < hmm.ntags; s++) {
        hmm.trans[s] = random_distribution(hmm.ntags);
        hmm.emit[s] = random_distribution(hmm.nwords);
    }

    int *words = xmalloc(len * sizeof *words);
    int *gold = xmalloc(len * sizeof *gold);
    int *tags = xmalloc(len * sizeof *tags);
    for (int t = 0; t < len; t++) {
        gold[t] = sample(t ? hmm.trans[gold[t - 1]] : hmm.start, hmm.ntags);
        words[t] = sample(hmm.emit[gold[t]], hmm.nwords);
    }

    double logprob = viterbi(&hmm, words, len, tags);

    int correct = 0;
    unsigned checksum = 5381;
    for (int t = 0; t < len; t++) {
        correct += tags[t] == gold[t];
        checksum = checksum * 33 + tags[t];
    }
    printf("log probability %.4f, %d/%d tags correct, checksum %u\n", logprob, correct, len, checksum);

    for (int s = 0; s < hmm.ntags; s++) {
        free(hmm.trans[s]);
        free(hmm.emit[s]);
    }
    free(hmm.trans);
    free(hmm.emit);
    free(hmm.start);
    free(words);
    free(gold);
    free(tags);
    return 0;
}
