#include "network.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long long rng = 20240611;

static int pick(int n)
{
    rng = rng * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((rng >> 33) % (unsigned)n);
}

void *xrealloc(void *p, size_t bytes)
{
    p = realloc(p, bytes);
    if (p == NULL) {
        fputs("transit: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return p;
}

static double distance(const Stop *a, const Stop *b)
{
    return hypot(a->x - b->x, a->y - b->y);
}

static void add_trip(Network *net, const int *path, int len, int reverse, int t, double speed)
{
    for (int i = 0; i + 1 < len; i++) {
        int a = path[reverse ? len - 1 - i : i];
        int b = path[reverse ? len - 2 - i : i + 1];
        int ride = 10 + (int)(distance(&net->stops[a], &net->stops[b]) / speed);
        if (net->n_conns == net->cap_conns) {
            net->cap_conns = net->cap_conns ? net->cap_conns * 2 : 1024;
            net->conns = xrealloc(net->conns, net->cap_conns * sizeof(Connection));
        }
        net->conns[net->n_conns++] = (Connection){a, b, t, t + ride, net->n_trips};
        t += ride + 20;
    }
    net->n_trips++;
}

static int by_departure(const void *pa, const void *pb)
{
    const Connection *a = pa, *b = pb;
    return a->dep != b->dep ? a->dep - b->dep : a->trip - b->trip;
}

Network *network_generate(int side, int n_lines)
{
    Network *net = xrealloc(NULL, sizeof *net);
    *net = (Network){.n_stops = side * side};
    net->stops = xrealloc(NULL, net->n_stops * sizeof(Stop));

    for (int i = 0; i < net->n_stops; i++) {
        Stop *s = &net->stops[i];
        double out = hypot(i % side - side / 2.0, i / side - side / 2.0) / side;
        *s = (Stop){0};
        s->x = i % side * 400 + pick(200);
        s->y = i / side * 400 + pick(200);
        s->residents = 100 + pick(900);
        s->jobs = (int)(pick(3000) * exp(-6 * out));
    }
    for (int i = 0; i < net->n_stops; i++) {
        Stop *s = &net->stops[i];
        for (int j = 0; j < net->n_stops; j++) {
            if (j == i || abs(j / side - i / side) > 1)
                continue;
            double d = distance(s, &net->stops[j]);
            if (d < 550) {
                s->walks = xrealloc(s->walks, (s->n_walks + 1) * sizeof(Footpath));
                s->walks[s->n_walks++] = (Footpath){j, (int)(d / 1.25)};
            }
        }
    }

    int *path = xrealloc(NULL, side * sizeof *path);
    for (int line = 0; line < n_lines; line++) {
        int express = line % 9 == 0, len = 0, across = pick(side);
        int headway = express ? 300 : 360 + 120 * pick(8);
        for (int along = 0; along < side; along += express ? 3 : 1) {
            path[len++] = line % 2 ? along * side + across : across * side + along;
            int next = across + pick(3) - 1;
            if (next >= 0 && next < side)
                across = next;
        }
        for (int dir = 0; dir < 2; dir++)
            for (int t = 5 * 3600 + pick(headway); t < 11 * 3600; t += headway)
                add_trip(net, path, len, dir, t, express ? 17.0 : 7.5);
    }
    free(path);
    qsort(net->conns, net->n_conns, sizeof(Connection), by_departure);
    return net;
}

void network_free(Network *net)
{
    for (int i = 0; i < net->n_stops; i++)
        free(net->stops[i].walks);
    free(net->stops);
    free(net->conns);
    free(net);
}
