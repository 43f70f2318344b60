/* Smith-Waterman local alignment of two DNA sequences with affine gaps and traceback.
 * args: 20000 20000 7
 * quick: 2000 2000 7
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

#define MATCH 2
#define MISMATCH (-3)
#define GAP_OPEN 5
#define GAP_EXTEND 2
#define NEG_INF (-1000000)

enum { STOP, DIAG, UP, LEFT, UP_EXTENDS = 4, LEFT_EXTENDS = 8 };

static unsigned seed;

static unsigned next_rand(void)
{
    seed = seed * 1664525u + 1013904223u;
    return seed >> 12;
}

static void *xcalloc(size_t n, size_t size)
{
    void *p = calloc(n, size);
    if (!p) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return p;
}

static char *random_dna(int len)
{
    char *s = xcalloc(len + 1, 1);
    for (int i = 0; i < len; i++)
        s[i] = "ACGT"[next_rand() % 4];
    return s;
}

/* Copy the middle half of src into dst, with substitutions and indels. */
static void plant_homolog(const char *src, int n, char *dst, int m)
{
    int i = n / 4, j = m / 3;
    while (i < 3 * n / 4 && j < m) {
        unsigned r = next_rand() % 100;
        if (r < 2)
            i++;
        else if (r < 4)
            j++;
        else if (r < 12)
            i++, j++;
        else
            dst[j++] = src[i++];
    }
}

int main(int argc, char **argv)
{
    if (argc != 4 || atoi(argv[1]) < 1 || atoi(argv[2]) < 1) {
        fprintf(stderr, "usage: %s query_len target_len seed\n", argv[0]);
        return 1;
    }
    int n = atoi(argv[1]), m = atoi(argv[2]);
    seed = (unsigned)atoi(argv[3]);

    char *query = random_dna(n);
    char *target = random_dna(m);
    plant_homolog(query, n, target, m);

    int *H = xcalloc(m + 1, sizeof(int));
    int *F = xcalloc(m + 1, sizeof(int));
    unsigned char **trace = xcalloc(n + 1, sizeof *trace);
    for (int i = 0; i <= n; i++)
        trace[i] = xcalloc(m + 1, 1);
    for (int j = 0; j <= m; j++)
        F[j] = NEG_INF;

    int best = 0, best_i = 0, best_j = 0;
    for (int i = 1; i <= n; i++) {
        int diag = 0, e = NEG_INF;
        for (int j = 1; j <= m; j++) {
            int flags = 0;

            e -= GAP_EXTEND;
            if (e > H[j - 1] - GAP_OPEN)
                flags |= LEFT_EXTENDS;
            else
                e = H[j - 1] - GAP_OPEN;

            int f = F[j] - GAP_EXTEND;
            if (f > H[j] - GAP_OPEN)
                flags |= UP_EXTENDS;
            else
                f = H[j] - GAP_OPEN;
            F[j] = f;

            int h = diag + (query[i - 1] == target[j - 1] ? MATCH : MISMATCH);
            int dir = DIAG;
            if (f > h) { h = f; dir = UP; }
            if (e > h) { h = e; dir = LEFT; }
            if (h <= 0) { h = 0; dir = STOP; }

            diag = H[j];
            H[j] = h;
            trace[i][j] = (unsigned char)(dir | flags);
            if (h > best) {
                best = h;
                best_i = i;
                best_j = j;
            }
        }
    }

    int i = best_i, j = best_j, state = DIAG, identical = 0, columns = 0;
    unsigned checksum = 0;
    while (i > 0 && j > 0) {
        int t = trace[i][j];
        if (state == DIAG)
            state = t & 3;
        if (state == STOP)
            break;
        checksum = checksum * 31 + state;
        columns++;
        if (state == DIAG) {
            identical += query[--i] == target[--j];
        } else if (state == UP) {
            i--;
            state = (t & UP_EXTENDS) ? UP : DIAG;
        } else {
            j--;
            state = (t & LEFT_EXTENDS) ? LEFT : DIAG;
        }
    }
    printf("score %d, query %d-%d, target %d-%d\n", best, i + 1, best_i, j + 1, best_j);
    printf("identity %d/%d, checksum %08x\n", identical, columns, checksum);

    for (i = 0; i <= n; i++)
        free(trace[i]);
    free(trace);
    free(F);
    free(H);
    free(target);
    free(query);
    return 0;
}
