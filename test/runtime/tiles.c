// Polly rearranges deep nests, and each sum keeps its order. A nest whose outer iterations are
// independent runs in chunks, and another as a whole.
// RUN: specc %s -o %t -Rpass=specc 2>&1 | FileCheck %s
// RUN: clang -O2 %s -o %t.plain
// RUN: env SPECC_POLICY=eager SPECC_SLAVES=3 SPECC_STATS=%t.json %t | cmp - <(%t.plain)
// RUN: %counts %t.json @product 'iterations_in_place == 101'
// RUN: %counts %t.json @updates 'iterations_in_place == 101'
// RUN: llvm-objdump -d %t | grep -c 'call.*specc_parallel_loop'
#include <stdio.h>

enum { N = 120 };
static double a[N][N], b[N][N], c[N][N];

int main(int argc, char **argv) {
  int n = 100 + argc;
#pragma specc sequential
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = 1.0 / (i + 1);

  // CHECK-DAG: tiles.c:[[@LINE+1]]:{{.*}} or in tiles
  for (int i = 0; i < n; i++) // @product
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        b[i][j] += a[i][k] * a[k][j];

  // CHECK-DAG: tiles.c:[[@LINE+1]]:{{.*}} or in tiles
  for (int k = 0; k < n; k++) // @updates
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i][j] += b[i][k] * b[j][k];

#pragma specc sequential
  for (int i = 0; i < N * N; i++)
    printf("%a\n", c[i / N][i % N]);
  return 0;
}
