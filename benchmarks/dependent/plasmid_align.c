/* Finds where a noisy sequencing read lies on a plasmid by local alignment with affine gaps.
 * args: 24000 13000 7
 * quick: 2400 1300 7
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MATCH 2
#define MISMATCH (-3)
#define GAP_OPEN 5
#define GAP_EXTEND 2
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    int score;
    int read_end;
    int ref_end;
} Hit;

static uint64_t rng_state;

static unsigned next_random(void)
{
    rng_state = rng_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(rng_state >> 33);
}

static char random_base(void)
{
    return "ACGT"[next_random() % 4];
}

/* Copy from the (circular) plasmid with the errors of a long-read sequencer. */
static void simulate_read(char *read, int len, const char *ref, int ref_len)
{
    int pos = ref_len / 5;
    int n = 0;
    while (n < len) {
        unsigned roll = next_random() % 100;
        if (roll < 3) {
            read[n++] = random_base();
        } else if (roll < 6) {
            pos++;
        } else if (roll < 11) {
            read[n++] = random_base();
            pos++;
        } else {
            read[n++] = ref[pos++ % ref_len];
        }
    }
}

/* Smith-Waterman-Gotoh in linear space. row_best[i] gets the best score ending at read base i. */
static Hit align(const char *read, int m, const char *ref, int n, int *row_best)
{
    int *prev = calloc(n + 1, sizeof(int));
    int *cur = calloc(n + 1, sizeof(int));
    int *ins = calloc(n + 1, sizeof(int));
    Hit best = {0, 0, 0};

    if (!prev || !cur || !ins) {
        perror("align");
        exit(1);
    }
    for (int i = 1; i <= m; i++) {
        int del = 0, top = 0;
        cur[0] = 0;
        for (int j = 1; j <= n; j++) {
            int h = prev[j - 1] + (read[i - 1] == ref[j - 1] ? MATCH : MISMATCH);
            ins[j] = MAX(ins[j] - GAP_EXTEND, prev[j] - GAP_OPEN);
            del = MAX(del - GAP_EXTEND, cur[j - 1] - GAP_OPEN);
            h = MAX(h, ins[j]);
            h = MAX(h, del);
            if (h < 0)
                h = 0;
            cur[j] = h;
            if (h > top)
                top = h;
            if (h > best.score) {
                best.score = h;
                best.read_end = i;
                best.ref_end = j;
            }
        }
        row_best[i - 1] = top;
        int *tmp = prev;
        prev = cur;
        cur = tmp;
    }
    free(prev);
    free(cur);
    free(ins);
    return best;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s plasmid_length read_length seed\n", argv[0]);
        return 2;
    }
    int ref_len = atoi(argv[1]);
    int read_len = atoi(argv[2]);
    rng_state = strtoull(argv[3], NULL, 10);
    if (ref_len < 1 || read_len < 1) {
        fprintf(stderr, "lengths must be positive\n");
        return 2;
    }

    char *ref = malloc(ref_len);
    char *read = malloc(read_len);
    int *profile = malloc(read_len * sizeof *profile);
    if (!ref || !read || !profile) {
        perror("malloc");
        return 1;
    }
    for (int i = 0; i < ref_len; i++)
        ref[i] = random_base();
    simulate_read(read, read_len, ref, ref_len);

    Hit hit = align(read, read_len, ref, ref_len, profile);

    uint32_t sum = 0;
    for (int i = 0; i < read_len; i++)
        sum = sum * 31u + (uint32_t)profile[i];
    printf("score %d, ends at read %d / plasmid %d\n", hit.score, hit.read_end, hit.ref_end);
    printf("checksum %08x\n", (unsigned)sum);

    free(ref);
    free(read);
    free(profile);
    return 0;
}
