// What a counter gained during an iteration does not depend on where it began, unless it is reset.
// RUN: clang -O2 %s -o %t.plain && specc %s -o %t
// RUN: %forced SPECC_STATS=%t.json %t 600 | cmp - <(%t.plain 600)
// RUN: %counts %t.json @gained 'ahead_of_commit > 10 and not conflicts'
// RUN: %counts %t.json @reset 'tasks_committed > 10 and tasks_squashed > 0'
// RUN: env SPECC_POLICY=eager SPECC_SLAVES=2 %t 600 | cmp - <(%t.plain 600)
#include <stdio.h>
#include <stdlib.h>

static unsigned long visits, limit = -1;

__attribute__((noinline)) static unsigned search(unsigned key, int depth) {
  visits++;
  if (key == limit)
    visits = 0;
  return depth == 0 ? key : search(key * 5 + 1, depth - 1) ^ (key & 4 ? search(key >> 1, depth - 1) : 1);
}

__attribute__((noinline)) static unsigned walk(unsigned key, int depth) {
  visits++;
  return depth == 0 ? key : walk(key * 5 + 1, depth - 1) ^ (key & 4 ? walk(key >> 1, depth - 1) : 1);
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]);
  for (int i = 0; i < n; i++) { // @gained
    unsigned long before = visits;
    unsigned found = walk(i, 16);
    printf("%u %lu\n", found, visits - before);
  }
  limit = n / 2;
  for (int i = 0; i < n; i++) { // @reset
    unsigned long before = visits;
    unsigned found = search(i, 16);
    printf("%u %lu\n", found, visits - before);
  }
  printf("%lu\n", visits);
}
