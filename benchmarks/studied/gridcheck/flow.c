// Active power flow with losses at flat voltage. The susceptance matrix is
// factored once per case and reused for every correction.
#include <math.h>
#include <stdlib.h>

#include "grid.h"

#define MAX_ITERATIONS 30
#define TOLERANCE 1e-7

// Lower band of a symmetric matrix, by rows.
#define AT(i, j) band[(i) * (w + 1) + w + (j) - (i)]

static int factorBand(double *band, int n, int w) {
  for (int i = 0; i < n; i++) {
    int first = i > w ? i - w : 0;
    for (int j = first; j <= i; j++) {
      double sum = AT(i, j);
      for (int k = first; k < j; k++) sum -= AT(i, k) * AT(j, k);
      if (j < i)
        AT(i, j) = sum / AT(j, j);
      else if (sum < 1e-7)
        return 0;
      else
        AT(i, i) = sqrt(sum);
    }
  }
  return 1;
}

static void solveBand(const double *band, int n, int w, double *v) {
  for (int i = 0; i < n; i++) {
    for (int k = i > w ? i - w : 0; k < i; k++) v[i] -= AT(i, k) * v[k];
    v[i] /= AT(i, i);
  }
  for (int i = n - 1; i >= 0; i--) {
    v[i] /= AT(i, i);
    for (int k = i > w ? i - w : 0; k < i; k++) v[k] -= AT(i, k) * v[i];
  }
}

enum FlowStatus solveFlow(const struct Grid *grid, double *flows, int *iterations) {
  int n = grid->busCount, w = grid->bandwidth;
  double *band = allocZeroed(n * (w + 1), sizeof(double));
  double *angle = allocZeroed(n, sizeof(double));
  double *mismatch = allocZeroed(n, sizeof(double));
  enum FlowStatus status = FLOW_DIVERGED;

  for (int k = 0; k < grid->branchCount; k++) {
    const struct Branch *b = &grid->branches[k];
    if (!b->inService) continue;
    AT(b->from, b->from) += 1 / b->x;
    AT(b->to, b->to) += 1 / b->x;
    if (b->from != 0) AT(b->to, b->from) -= 1 / b->x;
  }
  AT(0, 0) = 1;
  if (!factorBand(band, n, w)) {
    status = FLOW_ISLANDED;
    goto done;
  }

  double losses = 0;
  for (int pass = 0; pass < MAX_ITERATIONS; pass++) {
    ++*iterations;
    for (int i = 0; i < n; i++) mismatch[i] = grid->injection[i];
    losses = 0;
    for (int k = 0; k < grid->branchCount; k++) {
      const struct Branch *b = &grid->branches[k];
      flows[k] = b->inService ? sin(angle[b->from] - angle[b->to]) / b->x : 0;
      double loss = b->r * flows[k] * flows[k];
      mismatch[b->from] -= flows[k] + loss / 2;
      mismatch[b->to] += flows[k] - loss / 2;
      losses += loss;
    }
    // Losses are shared among the buses rather than left to the slack.
    double largest = 0;
    mismatch[0] = 0;
    for (int i = 1; i < n; i++) {
      mismatch[i] += losses / n;
      largest = fmax(largest, fabs(mismatch[i]));
    }
    if (largest < TOLERANCE) {
      status = FLOW_OK;
      break;
    }
    if (largest > 1e3) break;
    solveBand(band, n, w, mismatch);
    for (int i = 1; i < n; i++) angle[i] += mismatch[i];
  }

done:
  free(band);
  free(angle);
  free(mismatch);
  return status;
}
