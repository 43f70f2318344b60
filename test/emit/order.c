// GCC evaluates arguments from the right, and fuses other operations than Clang does. A loop with a
// hook has Clang's results whoever runs its iterations, also in a function that it calls.
// RUN: %emit %s -lm && %make CC=gcc
// RUN: clang -O2 %s -o %t.clang -lm && %t.clang > %t.wanted
// RUN: gcc -O2 %s -o %t.gcc -lm && %t.gcc | not cmp -s - %t.wanted
// RUN: %pair | cmp - %t.wanted
// RUN: env SPECC_SLAVES=0 %pair | cmp - %t.wanted
// RUN: for policy in eager no-speculation always; do \
// RUN:   env SPECC_POLICY=$policy SPECC_SLAVES=2 SPECC_STATS=%t.json %pair | cmp - %t.wanted || exit; done
// RUN: %counts %t.json order.c:32 'tasks_committed > 5'
// RUN: %forced SPECC_CHAOS=1 %pair | cmp - %t.wanted
// RUN: grep -q 'SPECC_FORWARD(through_pointer' %t.d/source/order.master.c
#include <stdio.h>
#include <stdlib.h>

static unsigned mix(unsigned left, unsigned right) {
  for (int k = 0; k < 2000; k++)
    left = (left ^ left >> 15) * 2246822519u + right;
  return left;
}

static unsigned directly(void) { return mix(rand(), rand()); }
static unsigned through_pointer(void) { return mix(rand(), rand()); }

unsigned (*drawer)(void);

int main(int argc, char **argv) {
  static unsigned drawn[600];
  unsigned sum = 0;
  drawer = argc > 5 ? NULL : through_pointer;

  for (int i = 0; i < 600; i++) {
    drawn[i] = mix(rand(), rand());
    drawn[i] += directly();
    drawn[i] ^= drawer();
  }
  for (int i = 0; i < 600; i++)
    sum = 31 * sum + drawn[i];
  printf("%u\n", sum);
  return 0;
}
