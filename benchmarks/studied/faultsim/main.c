/* Grades pseudo-random test patterns by stuck-at fault simulation of a logic netlist.
 * args: 7500 16
 * quick: 2500 8
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

#include "netlist.h"

#define N_INPUTS	128
#define N_DETECT	20	/* a fault is dropped after this many detections */

struct fault {
	struct fault *next;
	int net;
	int stuck_at;
	int hits;
};

int main(int argc, char *argv[])
{
	struct fault *live = NULL, *f, **link;
	struct netlist *nl;
	uint64_t prbs = 0x5deece66d1234567ULL;
	int gates, blocks, i, dropped = 0, shown = 0;

	if (argc != 3 || (gates = atoi(argv[1])) <= N_INPUTS ||
	    (blocks = atoi(argv[2])) < 1) {
		fprintf(stderr, "usage: faultsim GATES BLOCKS\n");
		return EXIT_FAILURE;
	}
	nl = netlist_random(N_INPUTS, gates, 0x1234abcd9876ULL);
	for (i = 2 * gates - 1; i >= 0; i--) {
		f = xcalloc(1, sizeof(*f));
		f->net = i / 2;
		f->stuck_at = i & 1;
		f->next = live;
		live = f;
	}

	for (i = 0; i < blocks && live; i++) {
		sim_good(nl, &prbs);
		for (f = live; f; f = f->next)
			f->hits += __builtin_popcountll(sim_fault(nl, f->net, f->stuck_at));

		for (link = &live; (f = *link) != NULL;) {
			if (f->hits < N_DETECT) {
				link = &f->next;
				continue;
			}
			*link = f->next;
			free(f);
			dropped++;
		}
		printf("%5d patterns: %d-detect coverage %6.2f%% (%d left)\n", 64 * (i + 1),
		       N_DETECT, 50.0 * dropped / gates, 2 * gates - dropped);
	}

	while ((f = live) != NULL) {
		if (shown++ < 15)
			printf("hard: n%d s-a-%d, %d hits\n", f->net, f->stuck_at, f->hits);
		live = f->next;
		free(f);
	}
	netlist_free(nl);
	return 0;
}
