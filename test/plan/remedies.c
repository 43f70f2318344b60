// The remedy that the plan gives each kind of loop-carried dependence. Nothing here is run.
// RUN: specc %s -w -o %t -lm -Rpass=specc 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART static double heavy(int seed, int rounds) {
  double x = seed;
  for (int k = 0; k < rounds; k++)
    x = sin(x + k);
  return x;
}

static long histogram[64];

APART void counts(int n, int m) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'histogram' is folded
  for (int i = 0; i < n; i++)
    histogram[(int)(heavy(i, m) * 30 + 31)]++;
}

static unsigned state = 1;

APART void draws(int n, int m, double *out) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'state' is computed ahead
  for (int i = 0; i < n; i++) {
    state = state * 69069 + 1;
    out[i] = heavy(state >> 20, m);
  }
}

APART void reseeds(int n, int m, double *out) {
  // CHECK: remedies.c:[[@LINE+1]]:3: remark: loop can run in parallel on slaves; 'i' is stepped [-Rpass
  for (int i = 0; i < n; i++) {
    state = i;
    while (heavy(state >> 20, m) < 0.5)
      state = state * 69069 + 1;
    out[i] = state;
  }
}

static double *found;
static int length, room;

APART void appends(int n, int m) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'length' is replayed in order
  for (int i = 0; i < n; i++) {
    double x = heavy(i, m);
    if (x < 0)
      continue;
    if (length == room)
      found = realloc(found, (room = 2 * room + 4) * sizeof *found);
    found[length++] = x;
  }
}

static double bins[64];

APART void scatters(int n, int m) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'bins' is replayed in order
  for (int i = 0; i < n; i++) {
    double x = heavy(i, m);
    bins[(int)(x * 30 + 31)] += x;
  }
}

static int seen[64], epoch;

APART void stamps(int n, int m, double *out) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'seen' is stamped
  for (int i = 0; i < n; i++) {
    int distinct = 0;
    epoch++;
    for (int k = 0; k < m; k++) {
      int at = heavy(i + k, m) * 30 + 31;
      if (seen[at] != epoch) {
        seen[at] = epoch;
        distinct++;
      }
    }
    out[i] = distinct;
  }
}

static double level;

APART void chains(int n, int m) {
  // CHECK: remedies.c:[[@LINE+1]]:3: {{.*}} 'level' is speculated
  for (int i = 0; i < n; i++)
    level = heavy(level * 1000, m);
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]), m = atoi(argv[2]);
  double *out = calloc(n, sizeof *out);
  counts(n, m);
  draws(n, m, out);
  reseeds(n, m, out);
  appends(n, m);
  scatters(n, m);
  stamps(n, m, out);
  chains(n, m);
  printf("%ld %a %a %a %a\n", histogram[n % 64], out[m], found[m], bins[n % 64], level);
}
