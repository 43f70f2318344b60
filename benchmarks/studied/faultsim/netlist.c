#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "netlist.h"

void *xcalloc(size_t n, size_t size)
{
	void *p = calloc(n, size);

	if (!p) {
		perror("faultsim");
		exit(EXIT_FAILURE);
	}
	return p;
}

uint64_t prbs_next(uint64_t *state)
{
	*state ^= *state << 13;
	*state ^= *state >> 7;
	*state ^= *state << 17;
	return *state;
}

struct netlist *netlist_random(int n_inputs, int n_gates, uint64_t seed)
{
	struct netlist *nl = xcalloc(1, sizeof(*nl));
	int i, pin;

	nl->n_inputs = n_inputs;
	nl->n_gates = n_gates;
	nl->gates = xcalloc(n_gates, sizeof(*nl->gates));
	nl->good = xcalloc(n_gates, sizeof(*nl->good));
	nl->bad = xcalloc(n_gates, sizeof(*nl->bad));
	for (i = n_inputs; i < n_gates; i++) {
		struct gate *g = &nl->gates[i];

		g->kind = 1 + prbs_next(&seed) % (G_KINDS - 1);
		for (pin = 0; pin < 2; pin++) {
			g->in[pin] = i - 1 - prbs_next(&seed) % (i < 300 ? i : 300);
			nl->gates[g->in[pin]].fanout++;
		}
	}
	return nl;
}

void netlist_free(struct netlist *nl)
{
	free(nl->gates);
	free(nl->good);
	free(nl->bad);
	free(nl);
}

static uint64_t eval(const struct gate *g, const uint64_t *val)
{
	uint64_t a = val[g->in[0]], b = val[g->in[1]];

	switch (g->kind) {
	case G_AND:	return a & b;
	case G_OR:	return a | b;
	case G_NAND:	return ~(a & b);
	case G_NOR:	return ~(a | b);
	case G_XOR:	return a ^ b;
	case G_XNOR:	return ~(a ^ b);
	default:
		fprintf(stderr, "faultsim: cannot evaluate gate kind %d\n", g->kind);
		abort();
	}
}

void sim_good(struct netlist *nl, uint64_t *prbs)
{
	int i;

	for (i = 0; i < nl->n_inputs; i++)
		nl->good[i] = prbs_next(prbs);
	for (; i < nl->n_gates; i++)
		nl->good[i] = eval(&nl->gates[i], nl->good);
}

/* Returns the mask of patterns that show the fault at some output. */
uint64_t sim_fault(struct netlist *nl, int net, int stuck_at)
{
	uint64_t seen = 0;
	int i;

	memcpy(nl->bad, nl->good, nl->n_gates * sizeof(*nl->bad));
	nl->bad[net] = stuck_at ? ~0ULL : 0;
	for (i = net; i < nl->n_gates; i++) {
		if (i > net && i >= nl->n_inputs)
			nl->bad[i] = eval(&nl->gates[i], nl->bad);
		if (!nl->gates[i].fanout)
			seen |= nl->bad[i] ^ nl->good[i];
	}
	return seen;
}
