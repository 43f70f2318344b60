/*
 * Long calls that seem independent, and may run side by side, but share the library's state: one
 * assigns to stdout, or a table of ctype.h is looked up around them.
 */
#include <ctype.h>
#include <stdio.h>

__attribute__((noinline)) static unsigned long churn(unsigned long v) {
  for (long k = 0; k < 3000000 + (v & 1); k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

__attribute__((noinline)) static void redirect(FILE *to, int seed) {
  if (churn(seed) != 0)
    stdout = to;
}

__attribute__((noinline)) static void report(int seed) { printf("%lx\n", churn(seed)); }

__attribute__((noinline)) static void switch_streams(FILE *to, int seed) {
  redirect(to, seed);
  report(seed + 1);
}

__attribute__((noinline)) static int classify(int seed) {
  unsigned long first = churn(seed);
  int letter = isalpha(churn(seed + 1) >> 57) != 0;
  int digit = isdigit(churn(seed + 2) >> 57) != 0;
  return (first >> 60) * 4 + letter * 2 + digit;
}

int main(int argc, char **argv) {
  static unsigned long out[100];
  FILE *usual = stdout;
  switch_streams(fopen("log", "w"), argc);
  stdout = usual;
  printf("%d\n", classify(argc));
  for (int i = 0; i < 100; i++) { /* hot */
    out[i] = i;
    for (int k = 0; k < 1500; k++)
      out[i] = out[i] * 31 + (isalnum(out[i] >> 7 & 127) ? 1 : 2) + toupper(k & 127);
  }
  printf("%lx\n", out[99]);
  return 0;
}
