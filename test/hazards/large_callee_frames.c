/* Two callees whose frames fit the stack one at a time, but not together.
 * expect: parallel
 */
#include <stdio.h>

enum { N = 2000, FRAME = 5 << 20 };
static unsigned out[N];

__attribute__((noinline)) unsigned first(unsigned h) {
  volatile char space[FRAME];
  space[h % 64] = h;
  return space[h % 64] + 1;
}

unsigned second(unsigned h) {
  volatile char space[FRAME];
  space[h % 64] = h;
  return space[h % 64] + 2;
}
unsigned (*volatile chosen)(unsigned) = second;

int main(void) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned h = i;
    for (int r = 0; r < 3000; r++)
      h = (h ^ h >> 13) * 0x5bd1e995u + 1;
    if (i % 50 == 49)
      h += first(h) + chosen(h);
    out[i] = h;
  }
  unsigned digest = 0;
  for (int i = 0; i < N; i++)
    digest = digest * 31 + out[i];
  printf("%u\n", digest);
  return 0;
}
