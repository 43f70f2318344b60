/* Takes each branch of a transmission grid out of service in turn and ranks the overloads that follow.
 * args: 42 34
 * quick: 22 18
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "grid.h"

struct Violation {
  int outage, branch;
  double loading;
};

struct Report {
  struct Violation *items;
  int count, capacity;
  int islanded, diverged, iterations;
};

static void addViolation(struct Report *report, int outage, int branch, double loading) {
  if (report->count == report->capacity) {
    report->capacity = report->capacity * 2 + 16;
    report->items = realloc(report->items, report->capacity * sizeof *report->items);
    if (!report->items) abort();
  }
  report->items[report->count++] = (struct Violation){outage, branch, loading};
}

static int worstFirst(const void *left, const void *right) {
  const struct Violation *a = left, *b = right;
  if (a->loading != b->loading) return a->loading > b->loading ? -1 : 1;
  return a->outage != b->outage ? a->outage - b->outage : a->branch - b->branch;
}

static void screenOutages(struct Grid *grid, double *flows, struct Report *report) {
  for (int out = 0; out < grid->branchCount; out++) {
    grid->branches[out].inService = 0;
    switch (solveFlow(grid, flows, &report->iterations)) {
      case FLOW_ISLANDED:
        report->islanded++;
        break;
      case FLOW_DIVERGED:
        report->diverged++;
        printf("no solution without branch %d\n", out);
        break;
      case FLOW_OK:
        for (int k = 0; k < grid->branchCount; k++) {
          double loading = fabs(flows[k]) / grid->branches[k].rating;
          if (loading > 1) addViolation(report, out, k, loading);
        }
        break;
    }
    grid->branches[out].inService = 1;
  }
}

int main(int argc, char **argv) {
  int rows = argc == 3 ? atoi(argv[1]) : 0;
  int cols = argc == 3 ? atoi(argv[2]) : 0;
  if (rows < 2 || cols < 2 || rows > 200 || cols > 200) {
    fprintf(stderr, "usage: gridcheck rows cols (2 to 200 each)\n");
    return 2;
  }

  struct Grid grid;
  struct Report report = {0};
  buildGrid(&grid, rows, cols);
  double *flows = allocZeroed(grid.branchCount, sizeof(double));
  if (solveFlow(&grid, flows, &report.iterations) != FLOW_OK) {
    fprintf(stderr, "the base case has no solution\n");
    return 1;
  }
  for (int k = 0; k < grid.branchCount; k++)
    grid.branches[k].rating = 0.3 + 1.4 * fabs(flows[k]);
  printf("%d buses, %d branches\n", grid.busCount, grid.branchCount);

  screenOutages(&grid, flows, &report);

  if (report.count) qsort(report.items, report.count, sizeof *report.items, worstFirst);
  printf("%d overloads, %d islanding outages, %d unsolved, %d iterations\n", report.count,
         report.islanded, report.diverged, report.iterations);
  for (int i = 0; i < report.count && i < 25; i++) {
    const struct Violation *v = &report.items[i];
    const struct Branch *lost = &grid.branches[v->outage], *hot = &grid.branches[v->branch];
    printf("losing %4d-%-4d loads %4d-%-4d to %.1f%%\n", lost->from, lost->to, hot->from,
           hot->to, 100 * v->loading);
  }
  free(report.items);
  free(flows);
  releaseGrid(&grid);
  return 0;
}
