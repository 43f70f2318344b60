/*
 * errno where a loop does not name it: behind a pointer that was kept, cleared by sscanf, and set
 * by both the parallel and the ordered part of an iteration.
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>

#define N 400

static double values[N];
static int codes[N];

static inline double settle(double x) {
  for (int k = 0; k < 1000; k++)
    x = x * 0.999 + 1.0 / (k + 1);
  return x;
}

__attribute__((noinline)) static void watch(const int *error, int count) {
  for (int i = 0; i < count; i++) {
    values[i] = log(i == 250 ? -1 : settle(i));
    codes[i] = *error;
  }
}

int main(int argc, char **argv) {
  double total = 0;
  errno = 0;
  for (int i = 0; i < N; i++) /* hot */
    total += sqrt(settle(i) - 50);
  printf("roots: %d, errno %d\n", isnan(total) != 0, errno);

  total = 1;
  errno = 0;
  for (int i = 0; i < N; i++) {
    values[i] = exp(settle(i) + 800);
    total += acos(total) > 9 ? 2 : 1;
    total += values[i] > 0;
  }
  printf("ordered part last: %g, errno %d\n", total, errno);

  errno = 0;
  watch(&errno, N - argc);
  printf("kept pointer: %d %d %d\n", codes[249], codes[250], codes[N - 2]);

  errno = EDOM;
  for (int i = 0; i < N; i++) { /* hot */
    int number = 7;
    sscanf(i == 300 ? " " : "12 ", "%d", &number);
    values[i] = settle(number);
  }
  printf("blank field: %g, errno %d\n", values[300], errno);
  return 0;
}
