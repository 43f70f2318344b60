/* Stamps: each search takes a new epoch, and never clears what the last one marked.
 * args: 60000
 * quick: 600
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 20000, DEGREE = 4, DEPTH = 6 };

struct search {
  unsigned epoch, *seen;
  int *queue, *depth;
};
static int edges[NODES][DEGREE];

static int reach(struct search *s, int start) {
  int head = 0, tail = 0;
  s->seen[start] = ++s->epoch;
  s->depth[start] = 0;
  s->queue[tail++] = start;
  while (head < tail) {
    int node = s->queue[head++];
    for (int e = 0; e < DEGREE && s->depth[node] < DEPTH; e++) {
      int next = edges[node][e];
      if (s->seen[next] == s->epoch)
        continue;
      s->seen[next] = s->epoch;
      s->depth[next] = s->depth[node] + 1;
      s->queue[tail++] = next;
    }
  }
  return tail;
}

int main(int argc, char **argv) {
  struct search s = {0, calloc(NODES, sizeof *s.seen), malloc(NODES * sizeof(int)), malloc(NODES * sizeof(int))};
  int searches = atoi(argv[argc - 1]);
  for (int n = 0; n < NODES; n++)
    for (int e = 0; e < DEGREE; e++)
      edges[n][e] = rand() % NODES;
  long total = 0, marks = 0;
  for (int q = 0; q < searches; q++) /* hot */
    total += reach(&s, q % NODES) * (long)(q % 7);
  for (int n = 0; n < NODES; n++)
    marks += s.seen[n] * (long)n;
  printf("%ld %ld %u\n", total, marks, s.epoch);
  return 0;
}
