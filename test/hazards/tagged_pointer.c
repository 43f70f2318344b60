/* A union holds the address of a variable, or an odd number that must not be taken for one.
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>

enum { N = 5000 };
static long x = 5, y = 7;
static union {
  long *address;
  uintptr_t bits;
} cell[N];
static unsigned long out[N];

int main(void) {
  for (int i = 0; i < N; i++)
    cell[i].address = i & 1 ? &x : &y;
  for (int i = 99; i < N; i += 100)
    cell[i].bits = (uintptr_t)i << 1 | 1;
  for (int i = 0; i < N; i++) { /* hot */
    long *p = cell[i].address;
    unsigned long h = (uintptr_t)p & 1 ? 1 : *p;
    for (int r = 0; r < 300; r++)
      h = (h ^ h >> 13) * 0x5bd1e995u + i;
    out[i] = h;
  }
  unsigned long digest = 0;
  for (int i = 0; i < N; i++)
    digest = digest * 31 + out[i];
  printf("%lu\n", digest);
  return 0;
}
