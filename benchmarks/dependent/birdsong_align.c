/* Song copying in finches: local alignment (affine gaps) of a day of a tutor's
 * syllables against each pupil's, to score how faithfully the song was learnt.
 * args: 16000 3
 * quick: 3000 3
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

#define NSYL 24
#define GAP_OPEN 9
#define GAP_EXT 2
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static unsigned long long seed = 20177;
static int similarity[NSYL][NSYL];

static int roll(int n)
{
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((seed >> 33) % (unsigned)n);
}

/* syllables come in families of four that sound much alike */
static void make_similarity(void)
{
    for (int a = 0; a < NSYL; a++)
        for (int b = 0; b < NSYL; b++) {
            if (a == b)
                similarity[a][b] = 5;
            else if (a / 4 == b / 4)
                similarity[a][b] = 1 - abs(a - b);
            else
                similarity[a][b] = -4;
        }
}

/* the pupil drops, invents and slurs syllables; returns its song's length */
static int imitate(const unsigned char *tutor, int n, unsigned char *pupil, int sloppy)
{
    int m = 0;
    for (int i = 0; i < n; i++) {
        int r = roll(100);
        if (r < sloppy)
            continue;
        if (r < 2 * sloppy)
            pupil[m++] = (unsigned char)roll(NSYL);
        if (roll(100) < 2 * sloppy)
            pupil[m++] = (unsigned char)(tutor[i] / 4 * 4 + roll(4));
        else
            pupil[m++] = tutor[i];
    }
    return m;
}

static int align(const unsigned char *a, int n, const unsigned char *b, int m,
                 int *end_a, int *end_b)
{
    int *prev = calloc(m + 1, sizeof(int));
    int *cur = calloc(m + 1, sizeof(int));
    int *skip_a = calloc(m + 1, sizeof(int));
    int best = 0;

    if (!prev || !cur || !skip_a)
        exit(1);
    *end_a = *end_b = 0;
    for (int i = 1; i <= n; i++) {
        const int *sim = similarity[a[i - 1]];
        int skip_b = 0;
        cur[0] = 0;
        for (int j = 1; j <= m; j++) {
            skip_a[j] = MAX(skip_a[j] - GAP_EXT, prev[j] - GAP_OPEN);
            skip_b = MAX(skip_b - GAP_EXT, cur[j - 1] - GAP_OPEN);
            int h = prev[j - 1] + sim[b[j - 1]];
            h = MAX(h, skip_a[j]);
            h = MAX(h, skip_b);
            h = MAX(h, 0);
            cur[j] = h;
            if (h > best) {
                best = h;
                *end_a = i;
                *end_b = j;
            }
        }
        int *t = prev;
        prev = cur;
        cur = t;
    }
    free(prev);
    free(cur);
    free(skip_a);
    return best;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 16000;
    int pupils = argc > 2 ? atoi(argv[2]) : 3;
    if (n < 1 || pupils < 1) {
        fprintf(stderr, "usage: %s syllables pupils\n", argv[0]);
        return 1;
    }
    unsigned char *tutor = malloc(n);
    unsigned char *pupil = malloc(2 * (size_t)n);
    if (!tutor || !pupil)
        return 1;

    make_similarity();
    tutor[0] = 0;
    for (int i = 1; i < n; i++)
        tutor[i] = (unsigned char)(roll(3) ? roll(NSYL) : (tutor[i - 1] + 5) % NSYL);

    unsigned check = 0;
    for (int p = 0; p < pupils; p++) {
        int ea, eb;
        int m = imitate(tutor, n, pupil, 4 + 5 * (p % 5));
        int score = align(tutor, n, pupil, m, &ea, &eb);
        printf("pupil %d: %d syllables, score %d ending at (%d,%d), fidelity %.3f\n",
               p + 1, m, score, ea, eb, score / (5.0 * n));
        check = ((check * 131u + score) * 131u + ea) * 131u + eb;
    }
    printf("checksum %u\n", check);
    free(tutor);
    free(pupil);
    return 0;
}
