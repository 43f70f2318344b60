#ifndef NETLIST_H
#define NETLIST_H

#include <stddef.h>
#include <stdint.h>

enum gate_kind { G_INPUT, G_AND, G_OR, G_NAND, G_NOR, G_XOR, G_XNOR, G_KINDS };

struct gate {
	enum gate_kind kind;
	int in[2];
	int fanout;		/* a gate that drives nothing is a primary output */
};

/* Gates are stored in topological order, inputs first. */
struct netlist {
	struct gate *gates;
	int n_gates;
	int n_inputs;
	uint64_t *good;		/* fault-free value of each net, 64 patterns a word */
	uint64_t *bad;		/* the same with one fault injected */
};

void *xcalloc(size_t n, size_t size);
uint64_t prbs_next(uint64_t *state);

struct netlist *netlist_random(int n_inputs, int n_gates, uint64_t seed);
void netlist_free(struct netlist *nl);
void sim_good(struct netlist *nl, uint64_t *prbs);
uint64_t sim_fault(struct netlist *nl, int net, int stuck_at);

#endif
