#ifndef CACHE_H
#define CACHE_H

#include <stdint.h>

struct ref {
	uint32_t addr;
	uint8_t write;
};

struct line {
	uint32_t tag;
	unsigned long stamp;
	unsigned valid : 1, dirty : 1;
};

struct cache;

struct policy {
	const char *name;
	void (*hit)(struct cache *, struct line *);
	struct line *(*victim)(struct cache *, struct line *set);
};

struct cache {
	const struct policy *policy;
	struct line *lines;
	unsigned sets, ways, line_bytes;
	uint32_t lfsr;
	unsigned long accesses, misses, writebacks;
};

extern const struct policy policies[];

int cache_init(struct cache *c, unsigned bytes, unsigned ways,
	       unsigned line_bytes, const struct policy *policy);
void cache_access(struct cache *c, const struct ref *r);
void cache_release(struct cache *c);

#endif
