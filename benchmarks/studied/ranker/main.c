/* Ranks documents with BM25 for a batch of known-item queries and reports retrieval quality.
 * args: 60000 15000
 * quick: 10000 3000
 * expect: parallel
 */
#include "index.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VOCAB = 40000, MIN_DOC = 20, MAX_DOC = 140, MAX_TERMS = 8, TOP_K = 10 };

typedef struct {
    uint32_t terms[MAX_TERMS];
    int nterms;
    uint32_t target;
} Query;

static uint32_t next_u32(uint64_t *state)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    uint64_t x = *state ^ (*state >> 29);
    return (uint32_t)((x * 0xbf58476d1ce4e5b9ULL) >> 32);
}

/* Word frequencies roughly follow Zipf's law. */
static uint32_t random_word(uint64_t *state)
{
    return (uint32_t)exp(next_u32(state) / 4294967296.0 * log(VOCAB)) - 1;
}

static uint32_t document_text(uint32_t doc, uint32_t *tokens)
{
    uint64_t state = 0x9e3779b97f4a7c15ULL * (doc + 1);
    uint32_t n = MIN_DOC + next_u32(&state) % (MAX_DOC - MIN_DOC + 1);
    for (uint32_t i = 0; i < n; i++)
        tokens[i] = random_word(&state);
    return n;
}

/* The user remembers a few words of one document, some of them wrongly. */
static Query *make_queries(int count, uint32_t ndocs)
{
    Query *qs = xcalloc(count, sizeof *qs);
    uint32_t tokens[MAX_DOC];
    uint64_t state = 25;

    for (Query *q = qs; q < qs + count; q++) {
        q->target = next_u32(&state) % ndocs;
        q->nterms = 3 + next_u32(&state) % (MAX_TERMS - 2);
        uint32_t n = document_text(q->target, tokens);
        for (int i = 0; i < q->nterms; i++)
            q->terms[i] = next_u32(&state) % 5 ? tokens[next_u32(&state) % n] : random_word(&state);
    }
    return qs;
}

int main(int argc, char **argv)
{
    int ndocs = argc > 1 ? atoi(argv[1]) : 10000;
    int nqueries = argc > 2 ? atoi(argv[2]) : 1000;
    if (ndocs < 1 || nqueries < 1) {
        fputs("usage: ranker [documents] [queries]\n", stderr);
        return 2;
    }

    Index *ix = index_new(VOCAB);
    uint32_t tokens[MAX_DOC];
    for (int d = 0; d < ndocs; d++) {
        uint32_t n = document_text(d, tokens);
        index_add(ix, tokens, n);
    }
    printf("indexed %d documents, %llu tokens\n", ndocs, (unsigned long long)ix->total_len);

    Query *queries = make_queries(nqueries, ndocs);
    Searcher *searcher = searcher_new(ix, 1.2f, 0.75f);
    int found_at[TOP_K] = {0}, missed = 0;
    double rr_sum = 0;

    for (int i = 0; i < nqueries; i++) {
        const Query *q = &queries[i];
        Hit hits[TOP_K];
        int n = searcher_run(searcher, q->terms, q->nterms, hits, TOP_K);
        int rank = 0;
        while (rank < n && hits[rank].doc != q->target)
            rank++;
        if (rank < n) {
            found_at[rank]++;
            rr_sum += 1.0 / (rank + 1);
        } else {
            missed++;
        }
        if (i % 500 == 0 && n > 0)
            printf("q%-6d top doc %u (%.4f), wanted %u\n", i, hits[0].doc, hits[0].score, q->target);
    }

    for (int r = 0; r < TOP_K; r++)
        printf("rank %2d: %d\n", r + 1, found_at[r]);
    printf("missed: %d\nMRR@%d: %.6f\n", missed, TOP_K, rr_sum / nqueries);

    searcher_free(searcher);
    free(queries);
    index_free(ix);
    return 0;
}
