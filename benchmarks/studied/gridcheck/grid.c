#include "grid.h"

#include <stdio.h>
#include <stdlib.h>

void *allocZeroed(int count, int size) {
  void *block = calloc(count, size);
  if (!block) {
    fprintf(stderr, "cannot allocate %d items\n", count);
    exit(1);
  }
  return block;
}

static double between(unsigned *seed, double low, double high) {
  *seed = *seed * 1664525u + 1013904223u;
  return low + (high - low) * (*seed >> 8) / 16777216.0;
}

static void connectBuses(struct Grid *grid, int from, int to, unsigned *seed) {
  struct Branch *b = &grid->branches[grid->branchCount++];
  b->from = from;
  b->to = to;
  b->x = between(seed, 0.02, 0.08);
  b->r = b->x * between(seed, 0.05, 0.15);
  b->inService = 1;
  if (to - from > grid->bandwidth) grid->bandwidth = to - from;
}

void buildGrid(struct Grid *grid, int rows, int cols) {
  unsigned seed = 1965;
  int n = rows * cols;
  *grid = (struct Grid){.busCount = n};
  grid->injection = allocZeroed(n, sizeof(double));
  grid->branches = allocZeroed(2 * n, sizeof(struct Branch));

  double load = 0;
  for (int bus = 0; bus < n; bus++) {
    grid->injection[bus] = -between(&seed, 0.05, 0.35);
    load -= grid->injection[bus];
    if (bus % cols + 1 < cols) connectBuses(grid, bus, bus + 1, &seed);
    if (bus + cols < n && (bus % cols == 0 || between(&seed, 0, 1) < 0.6))
      connectBuses(grid, bus, bus + cols, &seed);
  }
  int plants = (n + 10) / 11;
  for (int bus = 0; bus < n; bus += 11) grid->injection[bus] += load / plants;
}

void releaseGrid(struct Grid *grid) {
  free(grid->injection);
  free(grid->branches);
}
