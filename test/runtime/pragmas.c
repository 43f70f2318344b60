// RUN: clang -O2 %s -o %t.plain && specc %s -o %t 2>&1 | count 0 && %t.plain > %t.wanted
// RUN: env SPECC_POLICY=always SPECC_SLAVES=4 SPECC_STATS=%t.json %t | cmp - %t.wanted
//
// One block runs on two guesses at once, and the right one feeds the block after it.
// RUN: %counts %t.json 'function @guessed' 'committed_on_guess == 1 and tasks_squashed == 1'
// RUN: %counts %t.json 'function @fed' 'committed_on_guess == 1 and finished_out_of_order == 1'
// RUN: %counts %t.json 'function @misled' 'committed_on_guess == 0 and tasks_committed == 1'
//
// Lists overrule the analysis, and a wrong one costs a squash.
// RUN: %counts %t.json 'function @apart' 'finished_out_of_order == 1'
// RUN: %counts %t.json 'function @wrong' 'tasks_squashed >= 1 and tasks_committed == 1'
//
// RUN: specc -Rpass-missed=specc %s -o %t 2>&1 | FileCheck %s

#include <stdio.h>

#define LONG 100000000L
#define PARITIES 0, 1

static unsigned long cells[3];

static unsigned long spin(unsigned long x, long rounds) {
  for (long i = 0; i < rounds; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1;
  return x;
}

__attribute__((noinline)) static void guess(int one) {
  unsigned long parity = spin(1, one * LONG) % 2;
#pragma specc predict(parity, PARITIES)
  unsigned long next = spin(parity, one); // @guessed
  unsigned long last = spin(next, one);   // @fed
  printf("%lx %lx\n", parity, last);
}

__attribute__((noinline)) static void guessWrongly(int one, int *null) {
  unsigned long value = spin(2, one * LONG);
#pragma specc predict(value, 5, *null)
  printf("%lx\n", spin(value, one)); // @misled
}

__attribute__((noinline)) static void tasks(int one) {
#pragma specc task out(cells[0])
  cells[one - 1] = spin(3, one * LONG);
#pragma specc task inout(cells[1]) // @apart
  cells[one] += 4;
#pragma specc task out(cells[2]) // @wrong
  cells[one + 1] = cells[one - 1];
  printf("%lx %lx\n", cells[1], cells[2]);
}

int main(int argc, char **argv) {
  // CHECK: pragmas.c:[[@LINE+1]]:3: remark: loop stays sequential: every iteration meets #pragma specc sequential
  for (int i = 0; i < argc; i++)
#pragma specc sequential
  {
    guess(argc);
    guessWrongly(argc, (int *)argv[argc]);
    tasks(argc);
  }
  return 0;
}
