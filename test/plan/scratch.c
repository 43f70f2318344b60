// What only looks like a dependence stays out of forecasts and tails.
// RUN: specc %s -w -o %t -lm -Rpass=specc 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double work[256], ring[256];

__attribute__((noinline)) double reused(int n, int m) {
  double sum = 0;
  // CHECK: scratch.c:[[@LINE+2]]:3: remark: loop can run in parallel
  // CHECK-SAME: 'work' is scratch
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < m; k++)
      work[k] = sin(i + k);
    for (int k = 0; k < m; k++)
      sum += work[k * 7 % m];
  }
  return sum;
}

// One element at a changing place leaves the others as they were.
__attribute__((noinline)) void carried(int n, int m) {
  // CHECK: scratch.c:[[@LINE+3]]:3: remark: loop can run in parallel
  // CHECK-NOT: 'ring' is scratch
  // CHECK-SAME: [-Rpass=specc]
  for (int i = 0; i < n; i++) {
    ring[i % 256] = sin(i);
    double sum = 0;
    for (int k = 0; k < m; k++)
      sum += cos(ring[k]);
    printf("%a\n", sum);
  }
}

struct model {
  double terms[4];
};
static struct model model, best;

__attribute__((noinline)) static double fit(int seed, int m) {
  double cost = 0;
  for (int k = 0; k < 4; k++)
    model.terms[k] = sin(seed + k);
  for (int k = 0; k < m; k++)
    cost += cos(model.terms[k % 4] * k);
  return cost;
}

// The branch runs in order, but the code that fills `model` need not.
__attribute__((noinline)) double keep_best(int n, int m) {
  double least = 1e9;
  // CHECK: scratch.c:[[@LINE+2]]:3: remark: loop can run in parallel
  // CHECK-SAME: 'least' is replayed in order
  for (int i = 0; i < n; i++) {
    double cost = fit(i, m);
    if (cost < least) {
      least = cost;
      best = model;
    }
  }
  return least + best.terms[1];
}

__attribute__((noinline)) static void *checked(size_t size) {
  void *block = calloc(1, size);
  if (!block)
    exit(1);
  return block;
}

// If all the blocks of `checked` were one object, `to` would seem to carry `from`.
__attribute__((noinline)) void wrapped(int n) {
  int *from = checked(n * sizeof(int)), *to = checked(n * sizeof(int));
  from[n / 2] = n;
  // CHECK: scratch.c:[[@LINE+1]]:3: remark: loop can run in parallel {{[a-z ]*}}; 'i' is stepped [-Rpass=specc]
  for (int i = 0; i < n; i++) {
    int at = i;
    for (int k = 0; k < n; k++)
      at = (from[at] + k) % n;
    to[at] = i;
  }
  printf("%d\n", to[n / 3]);
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]), m = atoi(argv[2]);
  carried(n, m);
  wrapped(n);
  printf("%a %a\n", reused(n, m), keep_best(n, m));
}
