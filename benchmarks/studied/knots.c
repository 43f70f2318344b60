/* Tabulates Jones polynomials of random closed braids by the Kauffman state sum.
 * args: 15 400
 * quick: 15 16
 * expect: parallel
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STRANDS 4
#define MAXC 22
#define ZERO 128 /* index of the A^0 coefficient */
#define TERMS (2 * ZERO + 1)

typedef struct { long c[TERMS]; } poly;
typedef struct { int len, gen[MAXC], sign[MAXC]; } braid;
typedef struct entry { poly p; braid first; int hits; struct entry *next; } entry;

static int
root(int *up, int x)
{
	while (up[x] != x)
		x = up[x] = up[up[x]];
	return x;
}

static int
join(int *up, int x, int y)
{
	x = root(up, x);
	y = root(up, y);
	up[x] = y;
	return x != y;
}

/* Circles left once every crossing is smoothed; a set bit is a cup and cap. */
static int
circles(const braid *b, unsigned state)
{
	int up[STRANDS + MAXC], end[STRANDS], arcs = STRANDS, merged = 0;

	for (int i = 0; i < STRANDS; i++)
		up[i] = end[i] = i;
	for (int k = 0; k < b->len; k++) {
		if (!(state >> k & 1))
			continue;
		int g = b->gen[k];
		merged += join(up, end[g], end[g + 1]);
		up[arcs] = arcs;
		end[g] = end[g + 1] = arcs++;
	}
	for (int i = 0; i < STRANDS; i++)
		merged += join(up, end[i], i);
	return arcs - merged;
}

static poly
jones(const braid *b)
{
	poly p = {{0}};
	int writhe = 0;

	for (int k = 0; k < b->len; k++)
		writhe += b->sign[k];
	for (unsigned s = 0; s < 1u << b->len; s++) {
		int e = -3 * writhe, m = circles(b, s) - 1;
		for (int k = 0; k < b->len; k++)
			e += s >> k & 1 ? -b->sign[k] : b->sign[k];
		/* expand (-A^2 - A^-2)^m */
		long binom = (m + writhe) % 2 ? -1 : 1;
		for (int j = 0; j <= m; j++) {
			p.c[ZERO + e + 2 * m - 4 * j] += binom;
			binom = binom * (m - j) / (j + 1);
		}
	}
	return p;
}

static void
record(entry **table, const poly *p, const braid *b)
{
	for (; *table; table = &(*table)->next)
		if (memcmp(&(*table)->p, p, sizeof *p) == 0) {
			(*table)->hits++;
			return;
		}
	if ((*table = malloc(sizeof **table)) == NULL)
		exit(1);
	**table = (entry){*p, *b, 1, NULL};
}

static void
show(const entry *e)
{
	for (int k = 0; k < e->first.len; k++)
		putchar((e->first.sign[k] > 0 ? 'a' : 'A') + e->first.gen[k]);
	printf(" x%d:", e->hits);
	for (int i = TERMS - 1; i >= 0; i--)
		if (e->p.c[i])
			printf(" %+ldt^%g", e->p.c[i], (ZERO - i) / 4.0);
	putchar('\n');
}

int
main(int argc, char **argv)
{
	int len = argc > 1 ? atoi(argv[1]) : 9;
	int samples = argc > 2 ? atoi(argv[2]) : 20, distinct = 0;
	entry *table = NULL;

	assert(len > 0 && len <= MAXC);
	srand(31);
	for (int n = 0; n < samples; n++) {
		braid b = {.len = len};
		for (int k = 0; k < len; k++) {
			b.gen[k] = rand() % (STRANDS - 1);
			b.sign[k] = rand() % 2 ? 1 : -1;
		}
		poly p = jones(&b);
		record(&table, &p, &b);
	}
	while (table) {
		entry *next = table->next;
		if (distinct++ < 10 || table->hits > 2)
			show(table);
		free(table);
		table = next;
	}
	printf("%d distinct polynomials from %d braids\n", distinct, samples);
	return 0;
}
