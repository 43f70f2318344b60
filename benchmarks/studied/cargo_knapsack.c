/* Picks the most valuable set of crates that fits a ship's weight limit (0/1 knapsack).
 * args: 2000 800000 11
 * quick: 200 80000 11
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct crate {
    int weight;
    int value;
    int loaded;
};

static uint32_t rng_state;

static uint32_t xorshift(void)
{
    rng_state ^= rng_state << 13;
    rng_state ^= rng_state >> 17;
    rng_state ^= rng_state << 5;
    return rng_state;
}

static void make_manifest(struct crate *crates, int n, int capacity)
{
    /* Offer about three times as much cargo as the ship can take. */
    int max_weight = (int)(6LL * capacity / n) + 1;
    for (int i = 0; i < n; i++) {
        crates[i].weight = 1 + (int)(xorshift() % max_weight);
        crates[i].value = crates[i].weight + (int)(xorshift() % (max_weight / 2 + 1));
        crates[i].loaded = 0;
    }
}

/* Marks the crates to load. Returns their total value, or -1 without memory. */
static long plan_load(struct crate *crates, int n, int capacity)
{
    size_t words = (size_t)capacity / 64 + 1;
    long *best = calloc((size_t)capacity + 1, sizeof *best);
    uint64_t *taken = calloc(words * n, sizeof *taken);
    if (!best || !taken) {
        free(best);
        free(taken);
        return -1;
    }

    for (int i = 0; i < n; i++) {
        int w = crates[i].weight, v = crates[i].value;
        uint64_t *row = taken + i * words;
        for (int c = capacity; c >= w; c--) {
            long with = best[c - w] + v;
            if (with > best[c]) {
                best[c] = with;
                row[c / 64] |= UINT64_C(1) << (c % 64);
            }
        }
    }

    int room = capacity;
    for (int i = n - 1; i >= 0; i--) {
        if (taken[i * words + room / 64] >> (room % 64) & 1) {
            crates[i].loaded = 1;
            room -= crates[i].weight;
        }
    }

    long total = best[capacity];
    free(taken);
    free(best);
    return total;
}

int main(int argc, char **argv)
{
    if (argc != 4 || atoi(argv[1]) < 1 || atoi(argv[2]) < 1) {
        fprintf(stderr, "usage: %s crates capacity_kg seed\n", argv[0]);
        return 1;
    }
    int n = atoi(argv[1]), capacity = atoi(argv[2]);
    rng_state = (uint32_t)atoi(argv[3]) * 2654435761u | 1;

    struct crate *crates = malloc(n * sizeof *crates);
    if (!crates)
        return 1;
    make_manifest(crates, n, capacity);

    long value = plan_load(crates, n, capacity);
    if (value < 0) {
        fprintf(stderr, "out of memory\n");
        free(crates);
        return 1;
    }

    int count = 0, weight = 0;
    uint32_t checksum = 0;
    for (int i = 0; i < n; i++) {
        if (!crates[i].loaded)
            continue;
        count++;
        weight += crates[i].weight;
        checksum = checksum * 131 + i;
    }
    printf("loaded %d of %d crates, %d kg, value %ld\n", count, n, weight, value);
    printf("checksum %08x\n", (unsigned)checksum);
    free(crates);
    return 0;
}
