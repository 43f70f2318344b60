#ifndef GRID_H
#define GRID_H

// Per-unit quantities throughout. Bus 0 is the slack bus.
struct Branch {
  int from, to;
  double r, x, rating;
  int inService;
};

struct Grid {
  int busCount, branchCount, bandwidth;
  double *injection;
  struct Branch *branches;
};

enum FlowStatus { FLOW_OK, FLOW_ISLANDED, FLOW_DIVERGED };

void *allocZeroed(int count, int size);
void buildGrid(struct Grid *grid, int rows, int cols);
void releaseGrid(struct Grid *grid);

// Writes the active power of every branch to flows.
enum FlowStatus solveFlow(const struct Grid *grid, double *flows, int *iterations);

#endif
