// A stage may read and allocate more than the tracker could log line by line, and look things up
// in a table that an earlier stage fills.
//
// RUN: clang -O2 %s -o %t.plain && specc %s -o %t && %t.plain > %t.wanted
// RUN: %forced SPECC_SUBMASTERS=1 SPECC_STATS=%t.json %t | cmp - %t.wanted
// RUN: %counts %t.json 'function @first' 'tasks_committed == 1'
// RUN: %counts %t.json 'function @second' 'tasks_committed == 1'

#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 70 << 20 };

static unsigned char lengths[256];

__attribute__((noinline)) static void survey(unsigned char *text) {
  unsigned seed = 1;
  for (long at = 0; at < SIZE; at++)
    lengths[text[at] = (seed = seed * 69069 + 1) >> 24] = 1 + (seed >> 8) % 16 / 15;
}

static inline __attribute__((always_inline)) unsigned char *expand(const unsigned char *text, int key) {
  unsigned char *packed = malloc(SIZE + SIZE / 4), *next = packed;
  for (long at = 0; at < SIZE; at++) {
    next[0] = next[1] = key += text[at];
    next += lengths[text[at]];
  }
  return packed;
}

int main(void) {
  unsigned char *text = malloc(SIZE);
  survey(text);
  unsigned char *one = expand(text, 1); // @first
  unsigned char *two = expand(text, 2); // @second
  for (long at = 0; at < SIZE; at += SIZE / 50)
    printf("%d %d\n", one[at], two[at]);
  return 0;
}
