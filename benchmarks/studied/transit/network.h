#ifndef NETWORK_H
#define NETWORK_H

#include <stddef.h>

/* Times are seconds after midnight, distances are metres. */
typedef struct {
    int to, seconds;
} Footpath;

typedef struct {
    double x, y;
    int residents, jobs;
    Footpath *walks;
    int n_walks;
} Stop;

typedef struct {
    int from, to, dep, arr, trip;
} Connection;

typedef struct {
    Stop *stops;
    int n_stops;
    Connection *conns; /* sorted by departure */
    size_t n_conns, cap_conns;
    int n_trips;
} Network;

typedef struct Router Router;

void *xrealloc(void *p, size_t bytes);
Network *network_generate(int side, int n_lines);
void network_free(Network *net);

Router *router_new(const Network *net);
void router_search(Router *r, int origin, int start, int deadline);
int router_arrival(const Router *r, int stop);
void router_free(Router *r);

#endif
