// The default policy, with no variable but the number of cores. Counts are asserted, never times.
// RUN: specc %s -o %t && clang -O2 %s -o %t.plain && seq 1 1500 > %t.in
// RUN: %t.plain < %t.in > %t.wanted
// RUN: env SPECC_SLAVES=2 SPECC_STATS=%t.json %t < %t.in | cmp - %t.wanted
// RUN: %counts %t.json @free '0 < iterations_on_slaves < 3000'
//
// Under `eager` the master computes as well, but waits for every task.
// RUN: env SPECC_SLAVES=3 SPECC_POLICY=eager SPECC_STATS=%t.json %t < %t.in | cmp - %t.wanted
// RUN: %counts %t.json @sum 'tails > 3 and iterations_on_slaves < 2000'
// RUN: %counts %t.json @draws 'forecasts > 3 and tasks_committed > 3 and iterations_on_slaves < 1000'
// RUN: %counts %t.json @board 'tasks_committed > 3'
// RUN: %counts %t.json @lines 'tasks_committed > 3 and iterations_on_slaves < 1000'
// RUN: %counts %t.json @unseen 'tasks_committed > 3 and any("own" in e["reason"] for e in given_back)'
// RUN: %counts %t.json @leaves 'tails > 3 and iterations_on_slaves < 1200'
// RUN: %counts %t.json @jumps 'tasks_committed > 3'
// RUN: env SPECC_SLAVES=2 SPECC_POLICY=eager SPECC_CHAOS=5 %t < %t.in | cmp - %t.wanted
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static unsigned long churn(unsigned long v, int rounds) {
  for (int k = 0; k < rounds; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

static unsigned long out[3000];
static unsigned long table[64];
static char marks[16];
static jmp_buf landing;

static void show(int count) {
  unsigned long digest = 0;
#pragma specc sequential
  for (int i = 0; i < count; i++)
    digest = digest * 31 + out[i];
  printf("%lu\n", digest);
  fflush(stdout);
}

static unsigned long search(int depth, unsigned long v) {
  if (depth == 0)
    return churn(v + marks[v % 16], 20000);
  marks[(v + depth) % 16]++;
  unsigned long found = search(depth - 1, v * 7 + depth);
  marks[(v + depth) % 16]--;
  return found;
}

__attribute__((noinline)) static void until_jump(void) {
  for (int i = 0; i < 1000; i++) { // @jumps
    out[i] = churn(i, 10000);
    if (i == 777)
      longjmp(landing, 1);
    if (i % 300 == 299 && fork() == 0)
      _exit(i % 7);
  }
}

static void loops(void) {
  for (int i = 0; i < 3000; i++) // @free
    if (churn(i, 200000) % 100 == 0)
      printf("%d\n", i);

  double sum = 0;
  for (int i = 0; i < 3000; i++) { // @sum
    sum += 1.0 / (churn(i, 5000) % 1000 + 1);
    if (i % 500 == 0)
      printf("%a\n", sum);
  }

  // This tail may have to be undone, so the master runs it tracked.
  for (int i = 0; i < 3000; i++) { // @leaves
    sum += 1.0 / (churn(i, 5000) % 1000 + 1) + 1;
    table[i % 8] = sum;
    if (sum > 1700)
      break;
  }
  printf("%a %lu\n", sum, table[3]);

  for (int i = 0; i < 1500; i++) // @draws
    out[i] = churn(rand(), 10000);
  show(1500);

  for (int i = 0; i < 500; i++) // @board
    printf("%lu\n", search(5, i));

  char line[32];
  while (fgets(line, sizeof line, stdin)) // @lines
    printf("%lu\n", churn(atoi(line), 10000));

  // The table is read-only as far as any task gets.
  for (int i = 0; i < 2000; i++) { // @unseen
    out[i] = churn(table[i % 64] + i, 10000);
    if (i % 97 == 96 && getppid() > 0)
      table[i % 64] = out[i];
  }
  show(2000);
}

int main(void) {
  loops();
  if (!setjmp(landing))
    until_jump();
  int status, total = 0;
  while (wait(&status) > 0)
    total += WEXITSTATUS(status);
  printf("%d\n", total);
  show(1000);
  return 0;
}
