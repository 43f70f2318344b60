#include "index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct Searcher {
    const Index *ix;
    float k1;
    float *norm;   /* length normalisation, per document */
    float *scores; /* term-at-a-time accumulators */
};

Searcher *searcher_new(const Index *ix, float k1, float b)
{
    Searcher *s = xcalloc(1, sizeof *s);
    float avg = (float)ix->total_len / ix->ndocs;

    s->ix = ix;
    s->k1 = k1;
    s->norm = xcalloc(ix->ndocs, sizeof *s->norm);
    s->scores = xcalloc(ix->ndocs, sizeof *s->scores);
    for (uint32_t d = 0; d < ix->ndocs; d++)
        s->norm[d] = k1 * (1 - b + b * ix->doc_len[d] / avg);
    return s;
}

static void score_term(Searcher *s, const PostingList *pl)
{
    float idf = (float)log(1 + (s->ix->ndocs - pl->len + 0.5) / (pl->len + 0.5));

    for (size_t i = 0; i < pl->len; i++) {
        Posting p = pl->items[i];
        s->scores[p.doc] += idf * p.freq * (s->k1 + 1) / (p.freq + s->norm[p.doc]);
    }
}

int searcher_run(Searcher *s, const uint32_t *terms, int nterms, Hit *hits, int k)
{
    int n = 0;

    memset(s->scores, 0, s->ix->ndocs * sizeof *s->scores);
    for (int i = 0; i < nterms; i++)
        score_term(s, &s->ix->terms[terms[i]]);

    float cutoff = 0;
    for (uint32_t d = 0; d < s->ix->ndocs; d++) {
        float score = s->scores[d];
        if (score <= cutoff)
            continue;
        int at = n < k ? n++ : k - 1;
        for (; at > 0 && hits[at - 1].score < score; at--)
            hits[at] = hits[at - 1];
        hits[at] = (Hit){d, score};
        if (n == k)
            cutoff = hits[k - 1].score;
    }
    return n;
}

void searcher_free(Searcher *s)
{
    free(s->norm);
    free(s->scores);
    free(s);
}
