/* Counts the jobs reachable by public transport within 45 minutes from each stop of a city in the morning peak.
 * args: 40 110 12
 * quick: 20 50 8
 * expect: parallel
 */
#include "network.h"

#include <stdio.h>
#include <stdlib.h>

enum { PEAK_START = 7 * 3600, PEAK_LENGTH = 2 * 3600, BUDGET = 45 * 60 };

typedef struct {
    int stop;
    long worst, mean;
} Score;

static long reachable_jobs(const Network *net, const Router *router, int deadline)
{
    long jobs = 0;
    for (int s = 0; s < net->n_stops; s++)
        if (router_arrival(router, s) <= deadline)
            jobs += net->stops[s].jobs;
    return jobs;
}

static int by_mean(const void *pa, const void *pb)
{
    const Score *a = pa, *b = pb;
    if (a->mean != b->mean)
        return a->mean < b->mean ? -1 : 1;
    return a->stop - b->stop;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: transit SIDE LINES DEPARTURES\n", stderr);
        return EXIT_FAILURE;
    }
    int side = atoi(argv[1]), lines = atoi(argv[2]), samples = atoi(argv[3]);
    if (side < 6 || lines < 1 || samples < 1) {
        fputs("transit: need a side of 6 or more, a line and a departure\n", stderr);
        return EXIT_FAILURE;
    }

    Network *net = network_generate(side, lines);
    Router *router = router_new(net);
    Score *scores = xrealloc(NULL, net->n_stops * sizeof *scores);
    printf("%d stops, %d trips, %zu connections\n", net->n_stops, net->n_trips, net->n_conns);

    long people = 0;
    double weighted = 0;
    for (int s = 0; s < net->n_stops; s++) {
        long total = 0, worst = -1;
        for (int k = 0; k < samples; k++) {
            int start = PEAK_START + k * PEAK_LENGTH / samples;
            router_search(router, s, start, start + BUDGET);
            long jobs = reachable_jobs(net, router, start + BUDGET);
            total += jobs;
            if (worst < 0 || jobs < worst)
                worst = jobs;
        }
        scores[s] = (Score){s, worst, total / samples};
        people += net->stops[s].residents;
        weighted += (double)net->stops[s].residents * scores[s].mean;
    }

    qsort(scores, net->n_stops, sizeof *scores, by_mean);
    printf("the average resident reaches %.1f jobs\n", weighted / people);
    for (int d = 0; d <= 10; d++) {
        const Score *sc = &scores[d * (net->n_stops - 1) / 10];
        printf("p%-3d stop %5d  mean %7ld  worst %7ld\n", d * 10, sc->stop, sc->mean, sc->worst);
    }

    free(scores);
    router_free(router);
    network_free(net);
    return EXIT_SUCCESS;
}
