/*
 * Pragmas, hints and attributes that change how floating point is rounded, around a loop and
 * inside it.
 */
#include <fenv.h>
#include <stdio.h>

#define N 64

static double out[N], terms[2000];

static void show(const char *name) {
  for (int i = 0; i < N; i += 9)
    printf("%s %a\n", name, out[i]);
}

static double horner(double x) {
  double y = 0;
  for (int k = 0; k < 2000; k++)
    y = y * x + terms[k];
  return y;
}

__attribute__((target("fma"))) static void scoped(void) {
#pragma STDC FP_CONTRACT OFF
  for (int i = 0; i < N; i++) { /* hot */
    double y = 0;
    for (int k = 0; k < 2000; k++)
      y = y * (0.9 + i / 1000.0) + terms[k];
    out[i] = y;
  }
  show("unfused");
  {
#pragma clang fp contract(on)
    for (int i = 0; i < N; i++) { /* hot */
      double y = 0;
      for (int k = 0; k < 2000; k++)
        y = y * (0.9 + i / 1000.0) + terms[k];
      out[i] = y;
    }
  }
  show("fused");
}

/* The helper is fused only because it is inlined here. */
__attribute__((target("fma"))) static void inlined(void) {
  for (int i = 0; i < N; i++) /* hot */
    out[i] = horner(0.9 + i / 1000.0);
  show("inlined");
}

static void rounded(void) {
#pragma STDC FENV_ACCESS ON
  fesetround(FE_UPWARD);
  for (int i = 0; i < N; i++) { /* hot */
    double y = i;
    for (int k = 0; k < 2000; k++)
      y += terms[k] * (1.0 / 3);
    out[i] = y;
  }
  fesetround(FE_TONEAREST);
  show("upward");
}

static void hinted(void) {
  enum { COPIES = 2 };
  int i = 0;
#pragma unroll COPIES
  while (i < N) { /* hot */
    double y = i;
#pragma clang loop unroll_count(COPIES * 2)
#pragma clang loop vectorize(disable)
    for (int k = 0; k < 2000; k++)
      y += terms[k] * __builtin_LINE();
    out[i++] = y;
  }
  show("unrolled");
}

/* The optimizer chooses the order of these sums, so they stay in the original. */
static void reordered(int count) {
  for (int i = 0; i < N; i++) {
    double y = i;
#pragma clang loop vectorize(enable)
    for (int k = 0; k < count; k++)
      y += terms[k] / (i + 1);
    out[i] = y;
  }
  show("vectorized");
  for (int i = 0; i < N; i++) {
#pragma clang fp reassociate(on)
    double y = i;
    for (int k = 0; k < count; k++)
      y += terms[k] * (i + 1);
    out[i] = y;
  }
  show("reassociated");
}

__attribute__((target_clones("avx2", "default"))) void cloned(void) {
  for (int i = 0; i < N; i++) { /* hot */
    double y = 0;
    for (int k = 0; k < 2000; k++)
      y = y * (0.9 + i / 1000.0) + terms[k];
    out[i] = y;
  }
  show("cloned");
}

int main(int argc, char **argv) {
  for (int k = 0; k < 2000; k++)
    terms[k] = 1.0 / (k + 3);
  scoped();
  inlined();
  rounded();
  hinted();
  reordered(1999 + argc);
  cloned();
  return 0;
}
