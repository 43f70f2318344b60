// Branch prediction, both arms at once, and hints.
//
// RUN: clang -O2 %s -o %t.plain && specc %s -o %t
// DEFINE: %{run} = env SPECC_POLICY=always SPECC_SLAVES=4 SPECC_STATS=%t.json %t
//
// Once: both arms of the unknown branch run, and one is dropped.
// RUN: %{run} 1 | cmp - <(%t.plain 1)
// RUN: %counts %t.json 'function @taken' 'tasks_committed == 1 and ahead_of_commit == 1'
// RUN: %counts %t.json 'function @passed' 'tasks_committed == 0 and wrong_path == 1'
//
// Often: the buffer learns that it is the second arm, and soon runs only that.
// RUN: %{run} 8 | cmp - <(%t.plain 8)
// RUN: %counts %t.json 'function @taken' 'tasks_committed == 8 and finished_out_of_order > 4'
// RUN: %counts %t.json 'function @passed' 'wrong_path <= 2'
//
// Without the predictor nothing runs before its branch is decided.
// RUN: env SPECC_PREDICTORS=last %{run} 8 | cmp - <(%t.plain 8)
// RUN: %counts %t.json 'function @taken' 'tasks_committed == 8 and finished_out_of_order == 0'
// RUN: %counts %t.json 'function @passed' 'tasks_squashed == 0'
//
// A hint picks the cases of a switch, and the way out of a loop is predicted.
// RUN: %counts %t.json 'function @hinted' 'finished_out_of_order == 1'
// RUN: %counts %t.json 'function @unhinted' 'tasks_squashed == 0'
// RUN: %{run} 1 > /dev/null
// RUN: %counts %t.json 'function @found' 'finished_out_of_order == 1'

#include <stdio.h>
#include <stdlib.h>

#define LONG 60000000
#define FOUR 4
#define MIX(x) (((x) ^ (x) >> 29) * 0xbf58476d1ce4e5b9u + 1)

static unsigned long spin(unsigned long x, long rounds) {
  for (long i = 0; i < rounds; i++)
    x = MIX(x);
  return x;
}

__attribute__((noinline)) static unsigned long choose(int round, long scale) {
  unsigned long result;
  if (spin(round, LONG * scale) == 0)
    result = spin(1, scale); // @passed
  else
    result = spin(2, scale); // @taken
  return result;
}

__attribute__((noinline)) static unsigned long dispatch(long scale) {
  unsigned long kind = spin(3, LONG * scale) != 0 ? 4 : 0, result = 0;
#pragma specc hint(FOUR)
  switch (kind) {
  case 0:
    result = spin(4, scale); // @unhinted
    break;
  case 4:
    result = spin(5, scale); // @hinted
    break;
  }
  return result;
}

__attribute__((noinline)) static unsigned long search(long scale) {
  unsigned long x = 6;
  for (long i = 0; i < 2 * LONG * scale; i++)
    if ((x = MIX(MIX(x))) == 0 || i == LONG)
      goto found;
  return spin(7, scale);
found:
  return spin(8, scale) + 1; // @found
}

int main(int argc, char **argv) {
  int round = 0;
again:
#pragma specc sequential
  printf("%lx\n", choose(round, argc - 1));
  if (++round < atoi(argv[1]))
    goto again;
#pragma specc sequential
  printf("%lx %lx\n", dispatch(argc - 1), search(argc - 1));
  return 0;
}
