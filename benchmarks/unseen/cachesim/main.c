/* Miss rates and write-back traffic of a data cache over a range of sizes, associativities and replacement policies.
 * args: 1100000 64
 * quick: 38000 64
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

#include "cache.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

static const unsigned sizes_kb[] = { 4, 8, 16, 32, 64, 128 };
static const unsigned assoc[] = { 1, 2, 4, 8, 16 };

/* A mix of stack traffic, a stream, a column walk and a skewed hash table. */
static void make_trace(struct ref *r, const struct ref *end)
{
	uint32_t stream = 0, col = 0, slot;

	srand(1);
	for (; r < end; r++) {
		int kind = rand() % 100;

		if (kind < 45) {
			r->addr = 0x7fff0000 - 8 * (rand() % 200);
		} else if (kind < 65) {
			r->addr = 0x10000000 + 8 * (stream++ % 500000);
		} else if (kind < 80) {
			r->addr = 0x20000000 + col % 96 * 768 + col / 96 % 96 * 8;
			col++;
		} else {
			slot = 16u << rand() % 11;
			r->addr = 0x30000000 + 24 * (rand() % slot);
		}
		r->write = rand() % 4 == 0;
	}
}

int main(int argc, char **argv)
{
	const struct policy *p;
	struct ref *trace, *r;
	struct cache c;
	size_t s, a;
	long n;
	int line;

	if (argc != 3 || (n = atol(argv[1])) <= 0 || (line = atoi(argv[2])) <= 0) {
		fprintf(stderr, "usage: cachesim <references> <line bytes>\n");
		return 2;
	}
	trace = calloc(n, sizeof(*trace));
	if (!trace) {
		perror("trace");
		return 1;
	}
	make_trace(trace, trace + n);

	printf("policy    KB ways   miss%%  writebacks   AMAT\n");
	for (p = policies; p->name; p++) {
		for (s = 0; s < ARRAY_SIZE(sizes_kb); s++) {
			for (a = 0; a < ARRAY_SIZE(assoc); a++) {
				double miss;

				if (cache_init(&c, sizes_kb[s] << 10, assoc[a], line, p)) {
					fprintf(stderr, "skipping %uK %u-way\n", sizes_kb[s], assoc[a]);
					continue;
				}
				for (r = trace; r < trace + n; r++)
					cache_access(&c, r);
				miss = (double)c.misses / c.accesses;
				printf("%-7s %4u %4u %7.3f %11lu %6.2f\n", p->name,
				       sizes_kb[s], assoc[a], 100 * miss, c.writebacks,
				       2 + 0.3 * s + 0.15 * a + 40 * miss);
				cache_release(&c);
			}
		}
	}
	free(trace);
	return 0;
}
