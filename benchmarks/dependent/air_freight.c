/* Picks the most profitable consignments for a cargo flight (0/1 knapsack) and lists the load.
 * args: 2400 600000 11
 * quick: 240 60000 11
 * expect: parallel
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct consignment {
    size_t weight;   /* in units of 100 g */
    int64_t revenue; /* in cents */
    int loaded;
};

static uint32_t xorshift(uint32_t *s)
{
    *s ^= *s << 13;
    *s ^= *s >> 17;
    *s ^= *s << 5;
    return *s;
}

static void *xcalloc(size_t n, size_t size)
{
    void *p = calloc(n, size);
    if (p == NULL) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return p;
}

static void make_bookings(struct consignment *c, size_t n, size_t payload, uint32_t seed)
{
    /* the flight is overbooked about three times */
    size_t spread = 6 * payload / n + 1;
    for (size_t i = 0; i < n; i++) {
        c[i].weight = 5 + xorshift(&seed) % spread;
        int64_t rate = 22 + xorshift(&seed) % 14;
        c[i].revenue = 1500 + rate * (int64_t)c[i].weight;
        if (xorshift(&seed) % 10 == 0) /* express surcharge */
            c[i].revenue += c[i].revenue / 4;
    }
}

static int64_t plan_load(struct consignment *c, size_t n, size_t payload)
{
    size_t words = payload / 64 + 1;
    int64_t *best = xcalloc(payload + 1, sizeof *best);
    uint64_t *taken = xcalloc(n * words, sizeof *taken);

    for (size_t i = 0; i < n; i++) {
        uint64_t *row = taken + i * words;
        for (size_t w = payload; w >= c[i].weight; w--) {
            int64_t with = best[w - c[i].weight] + c[i].revenue;
            if (with > best[w]) {
                best[w] = with;
                row[w / 64] |= UINT64_C(1) << (w % 64);
            }
        }
    }

    size_t left = payload;
    for (size_t i = n; i-- > 0;) {
        if (taken[i * words + left / 64] >> (left % 64) & 1) {
            c[i].loaded = 1;
            left -= c[i].weight;
        }
    }

    int64_t total = best[payload];
    free(taken);
    free(best);
    return total;
}

int main(int argc, char *argv[])
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s bookings payload seed\n", argv[0]);
        return EXIT_FAILURE;
    }
    size_t n = strtoul(argv[1], NULL, 10);
    size_t payload = strtoul(argv[2], NULL, 10);
    uint32_t seed = (uint32_t)strtoul(argv[3], NULL, 10) * 2654435761u | 1u;
    if (n == 0 || payload == 0) {
        fputs("nothing to plan\n", stderr);
        return EXIT_FAILURE;
    }

    struct consignment *bookings = xcalloc(n, sizeof *bookings);
    make_bookings(bookings, n, payload, seed);
    int64_t revenue = plan_load(bookings, n, payload);

    size_t count = 0, weight = 0;
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < n; i++) {
        if (!bookings[i].loaded)
            continue;
        count++;
        weight += bookings[i].weight;
        hash = (hash ^ i) * UINT64_C(1099511628211);
    }
    printf("loaded %zu of %zu consignments, %.1f kg\n", count, n, weight / 10.0);
    printf("revenue %" PRId64 ".%02" PRId64 "\n", revenue / 100, revenue % 100);
    printf("manifest checksum %016" PRIx64 "\n", hash);
    free(bookings);
    return EXIT_SUCCESS;
}
