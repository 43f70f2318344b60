// Calls finish in any order, and a wrong guess costs only the task that made it.
//
// RUN: clang -O2 %s -o %t.plain && specc %s -o %t && %t.plain > %t.wanted
// RUN: env SPECC_POLICY=always SPECC_SLAVES=4 SPECC_STATS=%t.json %t | cmp - %t.wanted
// RUN: %counts %t.json 'function @reuses' 'tasks_squashed == 0 and finished_out_of_order == 1'
// RUN: %counts %t.json 'function @reads' 'tasks_squashed >= 1 and tasks_committed == 1'
// RUN: %counts %t.json 'function @apart' 'tasks_squashed == 0 and survived_squash == 1'
// RUN: %counts %t.json 'function @waits' 'tasks_squashed == 0 and finished_out_of_order == 0'
//
// By default the master runs the long call itself, though it is made only once.
// RUN: env SPECC_SLAVES=4 SPECC_STATS=%t.json %t | cmp - %t.wanted
// RUN: %counts %t.json 'function @long' 'tasks_committed == 0'
// RUN: %counts %t.json 'function @apart' 'finished_out_of_order == 1'
//
// Without speculation, a call that may depend on another waits for it.
// RUN: env SPECC_POLICY=no-speculation SPECC_SLAVES=4 SPECC_STATS=%t.json %t | cmp - %t.wanted
// RUN: %counts %t.json 'function @reads' 'finished_out_of_order == 0 and not conflicts'
// RUN: %counts %t.json 'function @unrelated' 'finished_out_of_order == 1'

#include <stdio.h>

static unsigned long cells[4], scratch;

static unsigned long spin(unsigned long x, long rounds) {
  for (long i = 0; i < rounds; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1;
  return x;
}

static void step(int from, int to, long rounds) {
  scratch = cells[from] + to;
  cells[to] = spin(scratch, rounds);
}

int main(int argc, char **argv) {
  step(0, 1, argc * 200000000L); // @long
  step(0, 0, argc);              // @reuses: overwrites what the first reads and writes
  step(1, 2, argc);              // @reads: its input is the first one's result
  step(3, 3, argc);              // @apart
  unsigned long alone = spin(9, argc);       // @unrelated
  unsigned long last = spin(cells[2], argc); // @waits
  printf("%lx %lx %lx %lx %lx\n", cells[0], cells[3], scratch, alone, last);
  return 0;
}
