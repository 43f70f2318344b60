/*
 * A heap buffer ends in a page that mprotect makes inaccessible. The program
 * never touches that page, and relies on nothing else touching it either.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define N 1024

static unsigned grind(unsigned x) {
  for (int k = 0; k < 60000; k++)
    x = (x ^ (x >> 9)) * 747796405u + 3;
  return x;
}

int main(void) {
  size_t page = sysconf(_SC_PAGESIZE);
  size_t size = (N * sizeof(unsigned) + page - 1) / page * page;
  char *block = aligned_alloc(page, size + page);
  if (!block || mprotect(block + size, page, PROT_NONE) != 0)
    return 2;
  unsigned *out = (unsigned *)block;
  for (int i = 0; i < N; i++) { /* hot */
    out[i] = grind(i);
    if (out[i] % 64 == 0)
      printf("%d gives %u\n", i, out[i]);
  }
  printf("last %u\n", out[N - 1]);
  if (mprotect(block + size, page, PROT_READ | PROT_WRITE) != 0)
    return 2;
  free(block);
  return 0;
}
