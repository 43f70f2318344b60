/* NaNs from operands that Clang's build does not know, but that inlining or a constant field shows.
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>

enum { N = 4000 };
struct options {
  long samples, sign, spare;
};
static double in[N], out[4][N];

__attribute__((noinline)) double ratio(int hits, int total) { return (double)hits / total; }
__attribute__((noinline)) double scaled(double x, double by) { return x * by; }

__attribute__((noinline)) static void run(const struct options *o) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned h = i;
    for (int r = 0; r < 400; r++)
      h = (h ^ h >> 13) * 0x5bd1e995u + 1;
    double v = in[i] + h;
    out[0][i] = v * o->sign;
    out[1][i] = h & 1 ? (double)(o->samples - 1) / (o->samples - 1) : v;
    out[2][i] = h & 2 ? ratio(0, 0) : v;
    out[3][i] = scaled(v, -1);
  }
}

int main(void) {
  struct options o = {1, -1};
  for (int i = 0; i < N; i++)
    in[i] = i % 10 ? i : NAN;
  run(&o);
  for (int k = 0; k < 4; k++) {
    int negative = 0;
    for (int i = 0; i < N; i++)
      negative += signbit(out[k][i]) != 0;
    printf("%d\n", negative);
  }
  return 0;
}
