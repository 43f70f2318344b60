/* A counter that is raised under a condition, and a table whose entries are added to themselves.
 * expect: parallel
 */
#include <stdio.h>

enum { N = 20000 };
static unsigned table[16], out[N];
static long odd = 1000;

static unsigned churn(unsigned h) {
  for (int r = 0; r < 100; r++)
    h = (h ^ h >> 13) * 0x5bd1e995u + 1;
  return h;
}

__attribute__((noinline)) static void count(void) {
  for (int i = 0; i < N; i++) { /* hot */
    out[i] = churn(i);
    if (out[i] & 1)
      odd++;
  }
}

int main(void) {
  count();
  for (int k = 0; k < 16; k++)
    table[k] = k + 1;
  for (int i = 0; i < N; i++) { /* hot */
    unsigned h = out[i] = churn(i + 7);
    if (h % 503 == 0) {
      unsigned before = table[h >> 28];
      table[h >> 20 & 15]++;
      table[h >> 28] += before;
    }
  }
  for (int k = 0; k < 16; k++)
    printf("%u ", table[k]);
  printf("%ld %u\n", odd, out[77]);
  return 0;
}
