/* Earliest arrival at every stop, by scanning connections in departure order. */
#include "network.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct Router {
    const Network *net;
    int *arrival;
    bool *boarded;
};

Router *router_new(const Network *net)
{
    Router *r = xrealloc(NULL, sizeof *r);
    r->net = net;
    r->arrival = xrealloc(NULL, net->n_stops * sizeof *r->arrival);
    r->boarded = xrealloc(NULL, net->n_trips * sizeof *r->boarded);
    return r;
}

static size_t first_departure(const Network *net, int time)
{
    size_t lo = 0, hi = net->n_conns;
    while (lo < hi) {
        size_t mid = lo + (hi - lo) / 2;
        if (net->conns[mid].dep < time)
            lo = mid + 1;
        else
            hi = mid;
    }
    return lo;
}

static void alight(Router *r, int stop, int time)
{
    const Stop *s = &r->net->stops[stop];
    r->arrival[stop] = time;
    for (int i = 0; i < s->n_walks; i++) {
        const Footpath *w = &s->walks[i];
        if (time + w->seconds < r->arrival[w->to])
            r->arrival[w->to] = time + w->seconds;
    }
}

void router_search(Router *r, int origin, int start, int deadline)
{
    const Network *net = r->net;
    for (int i = 0; i < net->n_stops; i++)
        r->arrival[i] = INT_MAX;
    memset(r->boarded, 0, net->n_trips * sizeof *r->boarded);
    alight(r, origin, start);

    for (size_t i = first_departure(net, start); i < net->n_conns; i++) {
        const Connection *c = &net->conns[i];
        if (c->dep > deadline)
            break;
        if (r->boarded[c->trip] || r->arrival[c->from] <= c->dep - 45) {
            r->boarded[c->trip] = true;
            if (c->arr < r->arrival[c->to])
                alight(r, c->to, c->arr);
        }
    }
}

int router_arrival(const Router *r, int stop)
{
    return r->arrival[stop];
}

void router_free(Router *r)
{
    free(r->arrival);
    free(r->boarded);
    free(r);
}
