/* Compares random and acquaintance vaccination by simulating many SEIR outbreaks on a household contact network.
 * args: 10000 56 0.05
 * quick: 2000 10 0.05
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include "net.h"

enum { SUSCEPTIBLE, INFECTED, VACCINATED };
enum { INDEX_CASES = 3, MAX_DAYS = 730 };

typedef struct { int person, onset, recovery; } Case;
typedef struct { int total, peak, days; } Outcome;

static Outcome simulate(const Network *net, double beta, double coverage, int targeted, Rng *rng)
{
    unsigned char *status = xcalloc(net->size, 1);
    Case *active = xcalloc(net->size, sizeof *active);
    Outcome out = {0};
    int count = 0;
    for (int doses = (int)(coverage * net->size); doses > 0;) {
        int who = rng_below(rng, net->size);
        const Person *p = &net->people[who];
        if (targeted && p->degree > 0)
            who = p->contacts[rng_below(rng, p->degree)];
        if (status[who] == SUSCEPTIBLE) {
            status[who] = VACCINATED;
            doses--;
        }
    }
    while (count < INDEX_CASES) {
        int who = rng_below(rng, net->size);
        if (status[who] == SUSCEPTIBLE) {
            status[who] = INFECTED;
            active[count++] = (Case){who, 0, 6};
        }
    }
    for (int day = 0; count > 0 && day < MAX_DAYS; day++) {
        for (int i = 0; i < count; i++) {
            if (active[i].onset > day)
                continue;
            const Person *p = &net->people[active[i].person];
            for (int k = 0; k < p->degree; k++) {
                int other = p->contacts[k];
                if (status[other] != SUSCEPTIBLE || rng_unit(rng) >= beta)
                    continue;
                int onset = day + 2 + rng_below(rng, 3);
                status[other] = INFECTED;
                active[count++] = (Case){other, onset, onset + 3 + rng_below(rng, 5)};
            }
        }
        if (count > out.peak)
            out.peak = count;
        for (int i = count - 1; i >= 0; i--)
            if (active[i].recovery <= day) {
                active[i] = active[--count];
                out.total++;
            }
        out.days = day + 1;
    }
    out.total += count;
    free(active);
    free(status);
    return out;
}

static int by_total(const void *a, const void *b)
{
    return ((const Outcome *)a)->total - ((const Outcome *)b)->total;
}

int main(int argc, char **argv)
{
    int size = argc == 4 ? atoi(argv[1]) : 0;
    int runs = argc == 4 ? atoi(argv[2]) : 0;
    if (size < 100 || runs < 1) {
        fputs("usage: outbreak people(>=100) runs daily-transmission\n", stderr);
        return EXIT_FAILURE;
    }
    double beta = atof(argv[3]);
    Network *net = network_build(size, &(Rng){2718});
    Outcome *results = xcalloc(runs, sizeof *results);

    printf("%d people, mean degree %.2f\n", size, 2.0 * net->links / size);
    puts("strategy      cover  median     p90  mean peak  mean days");
    for (int targeted = 0; targeted <= 1; targeted++)
        for (int percent = 0; percent <= 40; percent += 5) {
            double peak = 0, days = 0;
            for (int r = 0; r < runs; r++) {
                Rng rng = {1000003u * (uint64_t)r + percent};
                results[r] = simulate(net, beta, percent / 100.0, targeted, &rng);
                peak += results[r].peak;
                days += results[r].days;
            }
            qsort(results, runs, sizeof *results, by_total);
            printf("%-12s  %4d%% %7d %7d %10.1f %10.1f\n", targeted ? "acquaintance" : "random",
                   percent, results[runs / 2].total, results[runs * 9 / 10].total,
                   peak / runs, days / runs);
        }
    free(results);
    network_free(net);
    return 0;
}
