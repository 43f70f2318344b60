#ifndef INDEX_H
#define INDEX_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t doc;
    uint32_t freq;
} Posting;

typedef struct {
    Posting *items;
    size_t len, cap;
} PostingList;

typedef struct {
    PostingList *terms;
    uint32_t nterms;
    uint32_t *doc_len;
    uint32_t ndocs, doc_cap;
    uint64_t total_len;
} Index;

typedef struct {
    uint32_t doc;
    float score;
} Hit;

typedef struct Searcher Searcher;

void *xcalloc(size_t n, size_t size);
void *xrealloc(void *p, size_t size);

Index *index_new(uint32_t nterms);
void index_add(Index *ix, const uint32_t *tokens, uint32_t n);
void index_free(Index *ix);

Searcher *searcher_new(const Index *ix, float k1, float b);
/* Fills hits with up to k results, best first, and returns how many. */
int searcher_run(Searcher *s, const uint32_t *terms, int nterms, Hit *hits, int k);
void searcher_free(Searcher *s);

#endif
