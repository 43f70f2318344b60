/* Orders the saw cuts along a steel bar so that the total handling cost is least (interval DP).
 * args: 1250 42
 * quick: 380 42
 * expect: parallel
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_MARKS 3000
#define CRANE_LENGTH 6000 /* pieces longer than this (mm) need the crane */
#define CRANE_COST 2500

static int mark[MAX_MARKS + 2]; /* positions in mm, both ends included */
static long cost[MAX_MARKS + 2][MAX_MARKS + 2];
static short first_cut[MAX_MARKS + 2][MAX_MARKS + 2];

static unsigned long checksum;
static int crane_lifts, deepest;

static long handling(int length)
{
    return length > CRANE_LENGTH ? length + CRANE_COST : length;
}

static void solve(int last)
{
    int span, i, j, k;

    for (span = 2; span <= last; span++) {
        for (i = 0; i + span <= last; i++) {
            j = i + span;
            cost[i][j] = LONG_MAX;
            for (k = i + 1; k < j; k++) {
                /* a cut far from the middle needs an extra support stand */
                int overhang = abs(2 * mark[k] - mark[i] - mark[j]);
                long c = cost[i][k] + cost[k][j] + overhang / 16;
                if (c < cost[i][j]) {
                    cost[i][j] = c;
                    first_cut[i][j] = (short)k;
                }
            }
            cost[i][j] += handling(mark[j] - mark[i]);
        }
    }
}

static void walk_plan(int i, int j, int depth)
{
    int k;

    if (j - i < 2)
        return;
    k = first_cut[i][j];
    checksum = (checksum * 131 + k) % 1000000007UL;
    if (mark[j] - mark[i] > CRANE_LENGTH)
        crane_lifts++;
    if (depth > deepest)
        deepest = depth;
    walk_plan(i, k, depth + 1);
    walk_plan(k, j, depth + 1);
}

int main(int argc, char **argv)
{
    int cuts, i;
    unsigned r;

    if (argc != 3) {
        fprintf(stderr, "usage: %s cuts seed\n", argv[0]);
        return 1;
    }
    cuts = atoi(argv[1]);
    r = (unsigned)atoi(argv[2]);
    if (cuts < 1 || cuts > MAX_MARKS) {
        fprintf(stderr, "cuts must be 1..%d\n", MAX_MARKS);
        return 1;
    }

    /* mostly short blanks, now and then a shaft */
    for (i = 1; i <= cuts + 1; i++) {
        r = r * 1103515245u + 12345u;
        mark[i] = mark[i - 1] + 8 + (r >> 16) % ((r >> 28) == 0 ? 400 : 30);
    }

    solve(cuts + 1);
    walk_plan(0, cuts + 1, 1);

    printf("bar %d mm, %d cuts, cost %ld\n", mark[cuts + 1], cuts, cost[0][cuts + 1]);
    printf("first cut at %d mm, %d crane lifts, depth %d\n", mark[first_cut[0][cuts + 1]],
           crane_lifts, deepest);
    printf("checksum %lu\n", checksum);
    return 0;
}
