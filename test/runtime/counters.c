// Integers that a loop only adds to do not keep it from running in place.
// DEFINE: %{run} = env SPECC_POLICY=eager SPECC_SLAVES=2 SPECC_STATS=%t.json %t 400 | cmp - %t.txt
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain 400 > %t.txt
// RUN: specc %s -o %t && %{run}
// RUN: %counts %t.json @fields 'iterations_in_place == 400'
// RUN: %counts %t.json @histogram 'iterations_in_place == 400'
// RUN: %counts %t.json @absent 'iterations_in_place == 400'
// RUN: %counts %t.json @looked_at 'iterations_in_place == 0 and tasks_committed > 0'
// RUN: %counts %t.json @in_table 'iterations_in_place == 0 and tasks_committed > 0'
// RUN: specc --verify %s -o %t && %{run}
// RUN: %counts %t.json @histogram 'iterations_in_place == 400'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct survey {
  long weights[8];
  long high, low;
  double *out;
};
static int bins[16];
static long total;

static double wave(int i) {
  double sum = 0;
  for (int k = 0; k < 300 + i; k++)
    sum += sin(i * k);
  return sum;
}

__attribute__((noinline)) void fields(struct survey *s, int n) {
  for (int i = 0; i < n; i++) { // @fields
    double v = s->out[i] = wave(i) * s->weights[i & 7];
    if (v > 0)
      s->high++;
    else
      s->low++;
  }
}

// The subscript reaches past `weights` to the counter.
__attribute__((noinline)) void in_table(struct survey *s, int n) {
  for (int i = 0; i < n; i++) { // @in_table
    s->out[i] = wave(i) * ((long *)s)[i & 8];
    s->high += s->out[i] > 0;
  }
}

__attribute__((noinline)) void histogram(int n) {
  for (int i = 0; i < n; i++) // @histogram
    bins[(int)(wave(i) * 100) & 15]++;
}

__attribute__((noinline)) void absent(long *count, double *out, double limit, int n) {
  for (int i = 0; i < n; i++) // @absent
    if ((out[i] = wave(i)) > limit)
      ++*count;
}

__attribute__((noinline)) void looked_at(double *out, int n) {
  for (int i = 0; i < n; i++) { // @looked_at
    total += wave(i) > 0;
    out[i] = total;
  }
}

static void show(const double *out, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum = sum / 2 + out[i];
  printf("%a %a\n", sum, out[n / 2]);
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  struct survey s = {{1, 2, 3, 4, 5, 6, 7, 8}, 5, 7, malloc(n * sizeof(double))};
  fields(&s, n);
  in_table(&s, n);
  show(s.out, n);
  histogram(n);
  absent(argc > 2 ? &total : NULL, s.out, 1e6 * n, n);
  looked_at(s.out, n);
  show(s.out, n);
  printf("%ld %ld %ld %d %d %d\n", s.high, s.low, total, bins[0], bins[7], bins[15]);
}
