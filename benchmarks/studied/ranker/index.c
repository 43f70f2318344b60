#include "index.h"

#include <stdio.h>
#include <stdlib.h>

static void *checked(void *p)
{
    if (!p) {
        fputs("ranker: out of memory\n", stderr);
        exit(1);
    }
    return p;
}

void *xcalloc(size_t n, size_t size) { return checked(calloc(n, size)); }
void *xrealloc(void *p, size_t size) { return checked(realloc(p, size)); }

Index *index_new(uint32_t nterms)
{
    Index *ix = xcalloc(1, sizeof *ix);
    ix->terms = xcalloc(nterms, sizeof *ix->terms);
    ix->nterms = nterms;
    return ix;
}

void index_add(Index *ix, const uint32_t *tokens, uint32_t n)
{
    if (ix->ndocs == ix->doc_cap) {
        ix->doc_cap = ix->doc_cap ? ix->doc_cap * 2 : 256;
        ix->doc_len = xrealloc(ix->doc_len, ix->doc_cap * sizeof *ix->doc_len);
    }
    uint32_t doc = ix->ndocs++;
    ix->doc_len[doc] = n;
    ix->total_len += n;

    for (uint32_t i = 0; i < n; i++) {
        PostingList *pl = &ix->terms[tokens[i]];
        if (pl->len && pl->items[pl->len - 1].doc == doc) {
            pl->items[pl->len - 1].freq++;
            continue;
        }
        if (pl->len == pl->cap) {
            pl->cap = pl->cap ? pl->cap * 2 : 4;
            pl->items = xrealloc(pl->items, pl->cap * sizeof *pl->items);
        }
        pl->items[pl->len++] = (Posting){doc, 1};
    }
}

void index_free(Index *ix)
{
    for (uint32_t t = 0; t < ix->nterms; t++)
        free(ix->terms[t].items);
    free(ix->terms);
    free(ix->doc_len);
    free(ix);
}
