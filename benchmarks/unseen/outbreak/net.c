#include <stdio.h>
#include <stdlib.h>
#include "net.h"

static void *checked(void *p)
{
    if (!p) {
        fputs("outbreak: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return p;
}

void *xcalloc(size_t count, size_t size) { return checked(calloc(count, size)); }

double rng_unit(Rng *rng)
{
    uint64_t z = rng->state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return ((z ^ z >> 31) >> 11) * 0x1p-53;
}

int rng_below(Rng *rng, int n) { return (int)(rng_unit(rng) * n); }

static void add_contact(Person *p, int other)
{
    if (p->degree == p->capacity) {
        p->capacity = p->capacity ? 2 * p->capacity : 4;
        p->contacts = checked(realloc(p->contacts, p->capacity * sizeof *p->contacts));
    }
    p->contacts[p->degree++] = other;
}

static void introduce(Network *net, int a, int b)
{
    for (int i = 0; i < net->people[a].degree; i++)
        if (net->people[a].contacts[i] == b)
            return;
    add_contact(&net->people[a], b);
    add_contact(&net->people[b], a);
    net->links++;
}

/* Households are cliques; outside contacts favour a sociable minority. */
Network *network_build(int size, Rng *rng)
{
    Network *net = xcalloc(1, sizeof *net);
    net->size = size;
    net->people = xcalloc(size, sizeof *net->people);
    for (int first = 0, end; first < size; first = end) {
        end = first + 1 + rng_below(rng, 5);
        for (int a = first; a < end && a < size; a++)
            for (int b = first; b < a; b++)
                introduce(net, a, b);
    }
    for (int i = 0; i < 3 * size; i++) {
        int a = rng_below(rng, size);
        double u = rng_unit(rng);
        int b = (int)(u * u * size);
        if (a != b)
            introduce(net, a, b);
    }
    return net;
}

void network_free(Network *net)
{
    for (int i = 0; i < net->size; i++)
        free(net->people[i].contacts);
    free(net->people);
    free(net);
}
