/*
 * Writes an x86-64 function into a heap page, makes the page executable, and
 * calls it before and after a loop. Relies on the page staying executable.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define N 1000

/* lea eax, [rdi + rdi * 2]; ret */
static const unsigned char triple_code[] = {0x8d, 0x04, 0x7f, 0xc3};
static unsigned out[N];

int main(void) {
  size_t page = sysconf(_SC_PAGESIZE);
  void *code = aligned_alloc(page, page);
  if (!code)
    return 2;
  memcpy(code, triple_code, sizeof triple_code);
  if (mprotect(code, page, PROT_READ | PROT_EXEC) != 0)
    return 2;
  unsigned (*triple)(unsigned) = (unsigned (*)(unsigned))code;
  unsigned key = triple(14);
  for (int i = 0; i < N; i++) { /* hot */
    unsigned x = i;
    for (int k = 0; k < 60000; k++)
      x += ((x << 4) + key) ^ ((x >> 5) + k);
    out[i] = x;
    if (i % 200 == 0)
      printf("%d %u\n", i, x);
  }
  printf("tripled %u\n", triple(out[N - 1]));
  return 0;
}
