// What the analysis must tell apart for a loop to carry nothing but its counter, and one loop that
// does carry more. Nothing here is run.
// RUN: specc %s -w -o %t -lm -Rpass=specc 2>&1 | FileCheck %s
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct particle {
  double position, density;
  int neighbour, partner;
};

APART void fields(struct particle *all, int n) {
  // CHECK: objects.c:[[@LINE+1]]:3: remark: loop can run in parallel {{[a-z ]*}}; 'i' is stepped [-Rpass
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int at = all[i].neighbour; at != 0; at = all[at].neighbour)
      sum += exp(all[at].position);
    all[all[i].partner].density = sum;
  }
}

APART void same_field(struct particle *all, int n) {
  // CHECK: objects.c:[[@LINE+1]]:3: {{.*}} '*all' is speculated
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int at = all[i].neighbour; at != 0; at = all[at].neighbour)
      sum += exp(all[at].density);
    all[all[i].partner].density = sum;
  }
}

struct kernel {
  double (*apply)(const double *, int);
  const double *table;
};

static double series(const double *table, int n) {
  double sum = 0;
  for (int k = 0; k < n; k++)
    sum += cos(table[k] * n);
  return sum;
}

APART void through_pointer(const struct kernel *with, double *out, int n) {
  // CHECK: objects.c:[[@LINE+1]]:3: remark: loop can run in parallel {{[a-z ]*}}; 'i' is stepped [-Rpass
  for (int i = 0; i < n; i++)
    out[i] = with->apply(with->table, i);
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  struct particle *all = calloc(n, sizeof *all);
  double *table = calloc(n, sizeof *table), *out = calloc(n, sizeof *out);
  fread(all, sizeof *all, n, stdin);
  fread(table, sizeof *table, n, stdin);
  fields(all, n);
  same_field(all, n);
  through_pointer(&(struct kernel){series, table}, out, n);
  printf("%a %a\n", all[n / 2].density, out[n / 2]);
}
