#ifndef NET_H
#define NET_H

#include <stddef.h>
#include <stdint.h>

typedef struct { uint64_t state; } Rng;

typedef struct { int *contacts; int degree, capacity; } Person;

typedef struct {
    Person *people;
    int size;
    long links;
} Network;

void *xcalloc(size_t count, size_t size);
double rng_unit(Rng *rng);
int rng_below(Rng *rng, int n);
Network *network_build(int size, Rng *rng);
void network_free(Network *net);

#endif
