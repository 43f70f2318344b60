/*
 * Clears a heap block between rounds with madvise(MADV_DONTNEED). Relies on
 * Linux giving zeros for private pages that were dropped this way.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE (64 * 1024)
#define N 400

static unsigned grind(unsigned x) {
  for (int k = 0; k < 50000; k++)
    x = (x ^ (x >> 10)) * 1597334677u + 7;
  return x;
}

int main(void) {
  unsigned char *marks = aligned_alloc(sysconf(_SC_PAGESIZE), SIZE);
  if (!marks)
    return 2;
  memset(marks, 0, SIZE);
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < N; i++) /* hot */
      marks[grind(round * N + i) % SIZE] = 1;
    int marked = 0;
    for (int i = 0; i < SIZE; i++)
      marked += marks[i];
    printf("round %d marks %d places\n", round, marked);
    if (madvise(marks, SIZE, MADV_DONTNEED) != 0)
      return 2;
  }
  free(marks);
  return 0;
}
