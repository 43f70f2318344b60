/* Picks the cheapest replenishment policy for each product of a perishable-goods depot by simulating a year of demand.
 * args: 46 20
 * quick: 6 6
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DAYS 365
#define MAX_LIFE 28
#define HORIZON 32

struct sku {
	char code[16];
	double rate, season, unit_cost, margin, order_fee;
	int lead, life, pack;
};

struct policy;
typedef int (*order_rule)(const struct policy *, int day, int position);

struct policy {
	const char *name;
	order_rule rule;
	int level, extra;
};

struct outcome {
	double cost;
	long sold, lost, spoiled;
};

static int min_max(const struct policy *p, int day, int position)
{
	(void)day;
	return position <= p->level ? p->level + p->extra - position : 0;
}

static int fixed_lot(const struct policy *p, int day, int position)
{
	(void)day;
	return position <= p->level ? p->extra : 0;
}

static int twice_weekly(const struct policy *p, int day, int position)
{
	if (day % 7 != 0 && day % 7 != 3)
		return 0;
	return p->level + p->extra - position;
}

static const struct { const char *name; order_rule rule; } rules[] = {
	{ "min-max", min_max },
	{ "fixed lot", fixed_lot },
	{ "twice weekly", twice_weekly },
};
#define NRULES (sizeof(rules) / sizeof(rules[0]))

static uint32_t rng_state;

static void reseed(uint32_t s)
{
	rng_state = s * 2654435761u | 1;
}

static double uniform(void)
{
	rng_state ^= rng_state << 13;
	rng_state ^= rng_state >> 17;
	rng_state ^= rng_state << 5;
	return rng_state / 4294967296.0;
}

static int poisson(double mean)
{
	double limit = exp(-mean), p = uniform();
	int k = 0;

	for (; p > limit; k++)
		p *= uniform();
	return k;
}

static void simulate_year(const struct sku *s, const struct policy *p, struct outcome *out)
{
	int shelf[MAX_LIFE] = { 0 };	/* indexed by days of life left */
	int due[HORIZON] = { 0 };
	int on_hand = p->level, on_order = 0;
	int day, i;

	shelf[s->life - 1] = on_hand;
	for (day = 0; day < DAYS; day++) {
		int *arriving = &due[day % HORIZON];
		int want = poisson(s->rate * (1 + s->season * sin(day * 0.0172142)));
		int delay = uniform() < 0.15 ? 2 : 0;
		int qty;

		shelf[s->life - 1] += *arriving;
		on_hand += *arriving;
		on_order -= *arriving;
		*arriving = 0;

		for (i = 0; i < s->life && want; i++) {
			int take = shelf[i] < want ? shelf[i] : want;

			shelf[i] -= take;
			on_hand -= take;
			want -= take;
			out->sold += take;
		}
		out->lost += want;
		out->spoiled += shelf[0];
		on_hand -= shelf[0];
		out->cost += want * s->margin + (shelf[0] + 0.002 * on_hand) * s->unit_cost;
		memmove(shelf, shelf + 1, (s->life - 1) * sizeof(int));
		shelf[s->life - 1] = 0;

		qty = p->rule(p, day, on_hand + on_order);
		if (qty > 0) {
			qty = (qty + s->pack - 1) / s->pack * s->pack;
			due[(day + s->lead + delay) % HORIZON] += qty;
			on_order += qty;
			out->cost += s->order_fee;
		}
	}
}

/* Every candidate sees the same demand, so that differences are not noise. */
static struct outcome tune(const struct sku *s, int id, int years, struct policy *best)
{
	struct outcome low = { HUGE_VAL, 0, 0, 0 };

	for (size_t r = 0; r < NRULES; r++) {
		for (int safety = 0; safety < 6; safety++) {
			for (int cover = 1; cover <= 9; cover += 2) {
				struct policy p = {
					rules[r].name, rules[r].rule,
					(int)(s->rate * (s->lead + 0.7 * safety)),
					(int)ceil(s->rate * cover)
				};
				struct outcome o = { 0 };

				for (int y = 0; y < years; y++) {
					reseed((uint32_t)id * 10007u + y + 1);
					simulate_year(s, &p, &o);
				}
				if (o.cost < low.cost) {
					low = o;
					*best = p;
				}
			}
		}
	}
	return low;
}

int main(int argc, char *argv[])
{
	int n = argc > 1 ? atoi(argv[1]) : 20;
	int years = argc > 2 ? atoi(argv[2]) : 10;
	struct sku *catalog;
	double total = 0;
	long spoiled = 0;

	if (n < 1 || years < 1) {
		fprintf(stderr, "usage: reorder [products [years]]\n");
		return 1;
	}
	catalog = calloc(n, sizeof(*catalog));
	if (!catalog) {
		perror("calloc");
		return 1;
	}
	reseed(424242);
	for (int i = 0; i < n; i++) {
		struct sku *s = &catalog[i];

		snprintf(s->code, sizeof(s->code), "P%05d", i + 1);
		s->rate = 1.5 * exp(2.6 * uniform());
		s->season = 0.4 * uniform();
		s->unit_cost = 1 + 9 * uniform();
		s->margin = s->unit_cost * (0.3 + uniform());
		s->order_fee = 3 + 12 * uniform();
		s->lead = 1 + (int)(6 * uniform());
		s->life = 5 + (int)((MAX_LIFE - 5) * uniform());
		s->pack = 2 << (int)(3 * uniform());
	}

	printf("%-7s %-13s %5s %5s %9s %7s\n", "product", "policy", "level", "extra", "cost", "fill");
	for (int i = 0; i < n; i++) {
		struct policy p;
		struct outcome o = tune(&catalog[i], i, years, &p);

		printf("%-7s %-13s %5d %5d %9.2f %6.2f%%\n", catalog[i].code, p.name, p.level,
		       p.extra, o.cost / years, 100.0 * o.sold / (o.sold + o.lost));
		total += o.cost / years;
		spoiled += o.spoiled;
	}
	printf("yearly cost %.2f, units spoiled a year %ld\n", total, spoiled / years);
	free(catalog);
	return 0;
}
