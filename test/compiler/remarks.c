// RUN: specc %s -w -o %t -Rpass=specc -Rpass-missed=specc 2>&1 | FileCheck %s
// RUN: specc %s -w -o %t 2>&1 | count 0
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct node {
  struct node *next;
  int size;
};

double heavy(int n) {
  double x = 1;
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: each short iteration needs 'x' from the one before [-Rpass-missed=specc]
  for (int i = 0; i < n; i++)
    x = x * x / 3 + 0.1;
  return x;
}

void scale(int n, double *to, const double *from) {
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop can run in parallel in place or on slaves; 'i' is stepped [-Rpass=specc]
  for (int i = 0; i < n; i++)
    to[i] = 2 * from[i];
}

double walk(struct node *list, long *count) {
  double sum = 0;
  // CHECK: remarks.c:[[@LINE+4]]:3: remark: loop can run in parallel on slaves
  // CHECK-DAG: 'sum' is replayed in order
  // CHECK-DAG: 'list' is computed ahead
  // CHECK-DAG: '*count' is folded
  for (; list; list = list->next) {
    sum += heavy(list->size);
    *count += list->size;
  }
  return sum;
}

// A function with further arguments is never inlined.
static void discard(const char *name, ...) { remove(name); }

int main(int argc, char **argv) {
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: every iteration calls system at {{.*}}remarks.c:[[@LINE+2]], which only the master can do
  for (int i = 1; i < argc; i++)
    system(argv[i]);
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: it uses __builtin_alloca, which is tied to its function
  for (int i = 1; i < argc; i++)
    fgets(alloca(9), 9, stdin);
#pragma specc sequential
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: #pragma specc sequential applies to it
  for (int i = 1; i < argc; i++)
    puts(argv[i]);
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: every iteration uses the C library's variable optind at
  for (int i = 1; i < argc; i++)
    printf("%f\n", heavy(optind));
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: every iteration calls remove at
  for (int i = 1; i < argc; i++)
    discard("%s", argv[i]);
  // CHECK: remarks.c:[[@LINE+1]]:3: remark: loop stays sequential: every iteration times itself at {{.*}}remarks.c:[[@LINE+4]]
  for (int i = 1; i < argc; i++) {
    clock_t start = clock();
    printf("%f", heavy(i));
    printf(" %ld\n", clock() - start);
  }
  struct node *list = calloc(argc, sizeof *list);
  fread(&list->size, sizeof list->size, 1, stdin);
  list->next = argc > 5 ? list + 1 : NULL;
  return walk(list, calloc(1, sizeof(long)));
}
