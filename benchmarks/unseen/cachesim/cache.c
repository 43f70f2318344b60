#include <stdlib.h>
#include <string.h>

#include "cache.h"

static void refresh(struct cache *c, struct line *l)
{
	l->stamp = c->accesses;
}

static struct line *oldest(struct cache *c, struct line *set)
{
	struct line *l, *best = set;

	for (l = set + 1; l < set + c->ways; l++)
		if (l->stamp < best->stamp)
			best = l;
	return best;
}

static struct line *any(struct cache *c, struct line *set)
{
	c->lfsr = (c->lfsr >> 1) ^ (c->lfsr & 1 ? 0xb400 : 0);
	return set + c->lfsr % c->ways;
}

const struct policy policies[] = {
	{ "lru",    refresh, oldest },
	{ "fifo",   NULL,    oldest },
	{ "random", NULL,    any },
	{ NULL,     NULL,    NULL }
};

int cache_init(struct cache *c, unsigned bytes, unsigned ways,
	       unsigned line_bytes, const struct policy *policy)
{
	memset(c, 0, sizeof(*c));
	c->policy = policy;
	c->ways = ways;
	c->line_bytes = line_bytes;
	c->sets = bytes / line_bytes / ways;
	c->lfsr = 0xace1;
	if (!c->sets)
		return -1;
	c->lines = calloc(c->sets * ways, sizeof(*c->lines));
	return c->lines ? 0 : -1;
}

void cache_access(struct cache *c, const struct ref *r)
{
	uint32_t block = r->addr / c->line_bytes, tag = block / c->sets;
	struct line *set = c->lines + block % c->sets * c->ways;
	struct line *l, *empty = NULL;

	c->accesses++;
	for (l = set; l < set + c->ways; l++) {
		if (!l->valid) {
			empty = l;
		} else if (l->tag == tag) {
			l->dirty |= r->write;
			if (c->policy->hit)
				c->policy->hit(c, l);
			return;
		}
	}
	c->misses++;
	l = empty ? empty : c->policy->victim(c, set);
	if (l->dirty)
		c->writebacks++;
	*l = (struct line){ tag, c->accesses, 1, r->write };
}

void cache_release(struct cache *c)
{
	free(c->lines);
	c->lines = NULL;
}
