/*
 * Calls whose results depend on whether the optimizer or the library does the work. A task is
 * inlined further than its loop, and must leave each call to the one that Clang left it to.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 200

static char keys[N + 1][8];
static int results[N][6];
static double (*curves[N])(double);

__attribute__((noinline)) int order(const char *left, const char *right) {
  return strcmp(left, right);
}
__attribute__((noinline)) int order_of(const char *left, const char *right, size_t size) {
  return memcmp(left, right, size);
}
__attribute__((noinline)) void *allocate(size_t size) { return malloc(size); }
__attribute__((noinline)) int is_known(int value) { return __builtin_constant_p(value); }

int main(void) {
  for (int i = 0; i <= N; i++)
    sprintf(keys[i], "%07d", i * 7919 % 1000 * 9973);
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 1500; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    results[i][0] = memcmp(keys[i], keys[i + 1], 4);
    results[i][1] = order_of(keys[i], keys[i + 1], 8);
    results[i][2] = order("apple", "pear");
    void *block = allocate(i == 150 ? (size_t)1 << 60 : 100);
    results[i][3] = block == NULL;
    free(block);
    results[i][4] = is_known(3);
    results[i][5] = v >> 40;
    curves[i] = v >> 63 ? sin : cbrt;
  }
  for (int column = 0; column < 6; column++) {
    unsigned sum = 0;
    for (int i = 0; i < N; i++)
      sum = sum * 31 + results[i][column];
    printf("%d: %u\n", column, sum);
  }
  fflush(stdout);
  for (int i = 0; i < N; i += 20)
    printf("%d %g\n", curves[i] == sin, curves[i](i));
  return 0;
}
