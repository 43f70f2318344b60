/* Builds a probabilistic roadmap for a five-joint planar arm among round obstacles and finds shortest routes from its home pose.
 * args: 9500 14
 * quick: 350 14
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "arm.h"

#define NEIGHBOURS 12

struct edge { struct node *to; double len; struct edge *next; };
struct node { struct pose pose; struct edge *edges; struct node *prev; double cost; bool done; };

static _Noreturn void die(const char *why)
{
	fprintf(stderr, "roadmap: %s\n", why);
	exit(1);
}

static double rnd(double lo, double hi)
{
	static unsigned s = 12345;

	s = s * 1664525u + 1013904223u;
	return lo + (hi - lo) * (s >> 8) / 16777216.0;
}

static void add_edge(struct node *from, struct node *to, double len)
{
	struct edge *e = malloc(sizeof(*e));

	if (!e)
		die("out of memory");
	*e = (struct edge){ to, len, from->edges };
	from->edges = e;
}

static int connect_node(struct world *w, struct node *nodes, int n, struct node *a)
{
	struct edge near[NEIGHBOURS + 1];
	int found = 0, added = 0;

	for (struct node *b = nodes; b < nodes + n; b++) {
		if (b == a)
			continue;
		double d = pose_dist(&a->pose, &b->pose);
		int k;

		for (k = found; k > 0 && near[k - 1].len > d; k--)
			near[k] = near[k - 1];
		near[k] = (struct edge){ b, d, NULL };
		if (found < NEIGHBOURS)
			found++;
	}
	for (int k = 0; k < found; k++) {
		if (!motion_free(w, &a->pose, &near[k].to->pose))
			continue;
		add_edge(a, near[k].to, near[k].len);
		add_edge(near[k].to, a, near[k].len);
		added++;
	}
	return added;
}

static void dijkstra(struct node *nodes, int n)
{
	for (int i = 0; i < n; i++)
		nodes[i].cost = i ? INFINITY : 0;
	for (struct node *u = nodes; u;) {
		u->done = true;
		for (struct edge *e = u->edges; e; e = e->next)
			if (u->cost + e->len < e->to->cost) {
				e->to->cost = u->cost + e->len;
				e->to->prev = u;
			}
		u = NULL;
		for (struct node *v = nodes; v < nodes + n; v++)
			if (!v->done && v->cost < (u ? u->cost : INFINITY))
				u = v;
	}
}

int main(int argc, char **argv)
{
	struct world w = { .link = { 1.0, 0.8, 0.6, 0.4, 0.3 }, .margin = 0.04 };
	int n, links = 0;

	if (argc != 3 || (n = atoi(argv[1])) < 20 || (w.n_obs = atoi(argv[2])) < 1)
		die("usage: roadmap nodes(20 or more) obstacles");
	struct node *nodes = calloc(n, sizeof(*nodes));

	w.obs = calloc(w.n_obs, sizeof(*w.obs));
	if (!nodes || !w.obs)
		die("out of memory");
	for (int i = 0; i < w.n_obs; i++) {
		double angle = rnd(0.3, 6.0), range = rnd(1.7, 3.1);

		w.obs[i] = (struct disc){ range * cos(angle), range * sin(angle), rnd(0.05, 0.2) };
	}
	/* node 0 is home: all joints at zero */
	for (int i = 1; i < n; i++)
		do {
			for (int j = 0; j < DOF; j++)
				nodes[i].pose.q[j] = j ? rnd(-2.0, 2.0) : rnd(-3.1, 3.1);
		} while (!pose_free(&w, &nodes[i].pose));

	for (int i = 0; i < n; i++) {
		links += connect_node(&w, nodes, n, &nodes[i]);
		if ((i + 1) % 1000 == 0)
			printf("%d/%d nodes, %d links\n", i + 1, n, links);
	}
	printf("roadmap has %d links after %lu collision checks\n", links, w.checks);

	dijkstra(nodes, n);
	for (int g = 1; g <= 10; g++) {
		int hops = 0;

		for (struct node *v = &nodes[g]; v->prev; v = v->prev)
			hops++;
		if (hops)
			printf("goal %2d: %2d moves, %.4f rad\n", g, hops, nodes[g].cost);
		else
			printf("goal %2d: unreachable\n", g);
	}
	return 0;
}
