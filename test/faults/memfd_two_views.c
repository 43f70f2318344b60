/*
 * One memory file is mapped twice. The loop reads through one view what the
 * iteration before wrote through the other, so the iterations form a chain.
 * sequential: the iterations form a chain through a mapped file
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define N 16384

int main(void) {
  size_t size = N * sizeof(unsigned long);
  int file = memfd_create("chain", 0);
  if (file < 0 || ftruncate(file, size) != 0)
    return 1;
  unsigned long *writer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  unsigned long *reader = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
  if (writer == MAP_FAILED || reader == MAP_FAILED)
    return 1;
  writer[0] = 1;
  for (int i = 1; i < N; i++) {
    unsigned long v = reader[i - 1];
    for (int k = 0; k < 3000; k++)
      v = v * 6364136223846793005ul + (v >> 40) + i;
    writer[i] = v;
  }
  for (int i = 1023; i < N; i += 1024)
    printf("%d %lu\n", i, reader[i]);
  return 0;
}
