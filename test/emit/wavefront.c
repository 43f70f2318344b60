// The parts of a wavefront are printed as any other version is.
// RUN: %emit %s && FileCheck %s < %t.d/source/wavefront.slave.c
// RUN: clang -O2 %s -o %t.plain && %t.plain > %t.wanted
// DEFINE: %{run} = env SPECC_POLICY=eager SPECC_SLAVES=3 SPECC_STATS=%t.json %pair | cmp - %t.wanted \
// DEFINE:   && %counts %t.json wavefront.c:18 'iterations_in_place == 64'
// RUN: %make CC=clang && %{run}
// RUN: %make CC=gcc && %{run}
#include <stdio.h>

static unsigned table[65][2000];

int main(int argc, char **argv) {
  int rows = 63 + argc, width = 1999 + argc;
  // CHECK:     Block [[N:[0-9]+]], wavefront: the loop at specc/source/wavefront.c:18
  // CHECK-DAG: int specc_wavefront_[[N]]_inspector(
  // CHECK-DAG: specc_reach(
  // CHECK-DAG: int specc_wavefront_[[N]]_{{.*}}0(
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j < width; j++)
      table[i][j] = (table[i - 1][j] * 3 + table[i][j - 1] + table[i - 1][j - 1] + j) % 10007;
  printf("%u\n", table[rows][width - 1]);
  return 0;
}
