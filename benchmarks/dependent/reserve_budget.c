/* Which land parcels should a conservation trust buy?  Exact 0/1 knapsack over
 * the budget (in hundreds), maximising habitat score, with the list recovered.
 * args: 3000 500000
 * quick: 600 90000
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum habitat { FEN, HEATH, OAKWOOD, MEADOW, N_HABITATS };

static const char *habitat_name[N_HABITATS] = { "fen", "heath", "oakwood", "meadow" };
static const int rarity[N_HABITATS] = { 13, 10, 12, 9 };

struct parcel {
    enum habitat kind;
    int hectares;
    int price;
    int score;
    int bought;
};

static uint32_t xorshift(uint32_t *s)
{
    *s ^= *s << 13;
    *s ^= *s >> 17;
    *s ^= *s << 5;
    return *s;
}

static void survey(struct parcel *p, int n)
{
    uint32_t s = 88172645u;
    int i;

    for (i = 0; i < n; i++) {
        p[i].kind = (enum habitat)(xorshift(&s) % N_HABITATS);
        p[i].hectares = 2 + (int)(xorshift(&s) % 40);
        p[i].price = 30 + p[i].hectares * (15 + (int)(xorshift(&s) % 20));
        p[i].score = p[i].hectares * rarity[p[i].kind] * 5;
        p[i].score += (int)(xorshift(&s) % 300); /* species records */
        p[i].bought = 0;
    }
}

int main(int argc, char *argv[])
{
    int n = 3000, budget = 500000;
    int i, b, k;
    int spent = 0, count[N_HABITATS] = { 0 }, area[N_HABITATS] = { 0 };
    struct parcel *parcels;
    int *best;
    unsigned char *take;
    size_t stride;
    uint64_t sum = 0;

    if (argc > 1)
        n = atoi(argv[1]);
    if (argc > 2)
        budget = atoi(argv[2]);
    if (n < 1 || budget < 1) {
        fprintf(stderr, "usage: reserve_budget parcels budget\n");
        return 2;
    }

    /* one bit per (parcel, budget) decision, or it will not fit in memory */
    stride = (size_t)budget / 8 + 1;
    parcels = malloc(n * sizeof *parcels);
    best = calloc((size_t)budget + 1, sizeof *best);
    take = calloc(n, stride);
    if (parcels == NULL || best == NULL || take == NULL) {
        fprintf(stderr, "out of memory\n");
        return 2;
    }
    survey(parcels, n);

    for (i = 0; i < n; i++) {
        int price = parcels[i].price;
        int score = parcels[i].score;

        /* downwards, so that a parcel is bought at most once */
        for (b = budget; b >= price; b--) {
            int with = best[b - price] + score;
            if (with > best[b]) {
                best[b] = with;
                take[i * stride + b / 8] |= 1 << (b % 8);
            }
        }
    }

    b = budget;
    for (i = n - 1; i >= 0; i--) {
        if (take[i * stride + b / 8] >> (b % 8) & 1) {
            parcels[i].bought = 1;
            b -= parcels[i].price;
            spent += parcels[i].price;
            count[parcels[i].kind]++;
            area[parcels[i].kind] += parcels[i].hectares;
        }
    }

    printf("score %d for %d of %d (half the budget gives %d)\n",
           best[budget], spent, budget, best[budget / 2]);
    for (k = 0; k < N_HABITATS; k++)
        printf("%-8s %5d parcels %7d ha\n", habitat_name[k], count[k], area[k]);
    for (b = 0; b <= budget; b++)
        sum += (uint64_t)best[b];
    for (i = 0; i < n; i++)
        sum = sum * 33 + (uint64_t)parcels[i].bought;
    printf("checksum %016llx\n", (unsigned long long)sum);

    free(take);
    free(best);
    free(parcels);
    return 0;
}
