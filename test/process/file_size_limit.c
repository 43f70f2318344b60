/*
 * Limits the files that it may write to 1 MiB, then computes and writes a small
 * one. Relies on the limit applying to nothing but the program's own files.
 * sequential: writes under a size limit are left to the master
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/resource.h>

#define N 1000

static unsigned grind(unsigned x) {
  for (int k = 0; k < 60000; k++)
    x = (x ^ (x >> 9)) * 747796405u + 3;
  return x;
}

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = 1 << 20;
  if (setrlimit(RLIMIT_FSIZE, &limit) != 0)
    return 2;
  FILE *file = fopen("table.txt", "w");
  if (!file)
    return 2;
  for (int i = 0; i < N; i++)
    fprintf(file, "%d %u\n", i, grind(i));
  printf("%ld bytes\n", ftell(file));
  return fclose(file);
}
