/* Infers the topic mixture of each document in a synthetic corpus by variational LDA and reports perplexity for several priors.
 * args: 1650 24 5000
 * quick: 70 24 5000
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct { int word, count; } Term;
typedef struct { Term *terms; int nterms, length, label; } Doc;
typedef struct { int ntopics, vocab; double **beta; } Model;

static uint64_t rng_state = 0x9e3779b97f4a7c15ULL;

static double uniform(void) {
    rng_state ^= rng_state << 13;
    rng_state ^= rng_state >> 7;
    rng_state ^= rng_state << 17;
    return (rng_state >> 11) * 0x1p-53;
}

static void *xmalloc(size_t bytes) {
    void *p = malloc(bytes);
    if (!p) {
        perror("malloc");
        exit(EXIT_FAILURE);
    }
    return p;
}

static double digamma(double x) {
    double shift = 0;
    for (; x < 6; x += 1) shift -= 1 / x;
    double f = 1 / (x * x);
    return shift + log(x) - 0.5 / x - f * (1.0 / 12 - f * (1.0 / 120 - f / 252));
}

// Each topic is a Zipf distribution over its own shuffle of the vocabulary.
static Model make_model(int ntopics, int vocab) {
    Model m = {ntopics, vocab, xmalloc(ntopics * sizeof(double *))};
    for (int k = 0; k < ntopics; k++) {
        double *row = m.beta[k] = xmalloc(vocab * sizeof *row), total = 0;
        for (int w = 0; w < vocab; w++) total += row[w] = 1.0 / (w + 3);
        for (int w = vocab - 1; w >= 0; w--) {
            int j = (int)(uniform() * (w + 1));
            double picked = row[j];
            row[j] = row[w];
            row[w] = picked / total;
        }
    }
    return m;
}

static Doc *make_corpus(const Model *m, int ndocs) {
    Doc *docs = xmalloc(ndocs * sizeof *docs);
    int *counts = xmalloc(m->vocab * sizeof *counts);
    double *cdf = xmalloc((size_t)m->ntopics * m->vocab * sizeof *cdf);
    for (int k = 0; k < m->ntopics; k++) {
        double run = 0;
        for (int w = 0; w < m->vocab; w++) cdf[k * m->vocab + w] = run += m->beta[k][w];
    }
    for (Doc *d = docs; d < docs + ndocs; d++) {
        *d = (Doc){.length = 40 + (int)(uniform() * uniform() * 600)};
        d->label = (int)(uniform() * m->ntopics);
        d->terms = xmalloc(d->length * sizeof(Term));
        int side = (int)(uniform() * m->ntopics);
        memset(counts, 0, m->vocab * sizeof *counts);
        for (int i = 0; i < d->length; i++) {
            double u = uniform(), target = uniform();
            int k = u < 0.45 ? d->label : u < 0.75 ? side : (int)(uniform() * m->ntopics);
            int lo = 0, hi = m->vocab - 1;
            while (lo < hi) {
                int mid = (lo + hi) / 2;
                if (cdf[k * m->vocab + mid] < target) lo = mid + 1;
                else hi = mid;
            }
            counts[lo]++;
        }
        for (int w = 0; w < m->vocab; w++)
            if (counts[w]) d->terms[d->nterms++] = (Term){w, counts[w]};
    }
    free(cdf);
    free(counts);
    return docs;
}

// Leaves the topic proportions in theta and returns the number of sweeps.
static int infer(const Model *m, const Doc *d, double alpha, double *theta) {
    const int K = m->ntopics;
    double *weight = xmalloc(K * sizeof *weight), *next = xmalloc(K * sizeof *next);
    for (int k = 0; k < K; k++) theta[k] = alpha + (double)d->length / K;

    int sweeps = 0;
    double change;
    do {
        for (int k = 0; k < K; k++) {
            weight[k] = exp(digamma(theta[k]));
            next[k] = alpha;
        }
        for (int i = 0; i < d->nterms; i++) {
            Term t = d->terms[i];
            double norm = 0;
            for (int k = 0; k < K; k++) norm += weight[k] * m->beta[k][t.word];
            for (int k = 0; k < K; k++) next[k] += t.count * weight[k] * m->beta[k][t.word] / norm;
        }
        change = 0;
        for (int k = 0; k < K; k++) change += fabs(next[k] - theta[k]);
        memcpy(theta, next, K * sizeof *theta);
    } while (++sweeps < 200 && change > 1e-4 * K);

    for (int k = 0; k < K; k++) theta[k] /= d->length + K * alpha;
    free(weight);
    free(next);
    return sweeps;
}

int main(int argc, char *argv[]) {
    if (argc != 4 || atoi(argv[1]) < 1 || atoi(argv[2]) < 2 || atoi(argv[3]) < 2) {
        fprintf(stderr, "usage: %s documents topics vocabulary\n", argv[0]);
        return EXIT_FAILURE;
    }
    int ndocs = atoi(argv[1]);
    Model model = make_model(atoi(argv[2]), atoi(argv[3]));
    Doc *docs = make_corpus(&model, ndocs);
    double *theta = xmalloc(model.ntopics * sizeof *theta);
    const double priors[] = {0.05, 0.2, 1.0};

    for (size_t p = 0; p < sizeof priors / sizeof *priors; p++) {
        double loglik = 0;
        long tokens = 0, sweeps = 0;
        int correct = 0;
        for (int i = 0; i < ndocs; i++) {
            const Doc *d = &docs[i];
            sweeps += infer(&model, d, priors[p], theta);
            int top = 0;
            for (int k = 1; k < model.ntopics; k++)
                if (theta[k] > theta[top]) top = k;
            correct += top == d->label;
            for (int j = 0; j < d->nterms; j++) {
                double prob = 0;
                for (int k = 0; k < model.ntopics; k++) prob += theta[k] * model.beta[k][d->terms[j].word];
                loglik += d->terms[j].count * log(prob);
            }
            tokens += d->length;
        }
        printf("alpha %.2f: perplexity %.3f over %ld tokens\n", priors[p], exp(-loglik / tokens), tokens);
        printf("  main topic found in %d/%d, %.1f sweeps each\n", correct, ndocs, (double)sweeps / ndocs);
    }

    for (int i = 0; i < ndocs; i++) free(docs[i].terms);
    for (int k = 0; k < model.ntopics; k++) free(model.beta[k]);
    free(model.beta);
    free(docs);
    free(theta);
    return 0;
}
