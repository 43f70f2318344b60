// How data reaches remote slaves, and what comes back.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: specc %s -o prog -lm && clang -O2 %s -o plain -lm
// DEFINE: %{remote} = env SPECC_SHARED_MEMORY=0 SPECC_SLAVES=4 SPECC_POLICY=eager
// DEFINE: %{total} = %python -c "import json, sys; sys.exit(not eval(sys.argv[1], json.load(sys.stdin)))"
//
// Each slave reads the whole table of 8 MiB, which leaves the master once. Tracking would send it
// back with every task.
// RUN: ./plain table > wanted && %{remote} SPECC_STATS=table.json ./prog table | cmp - wanted
// RUN: %counts table.json @table 'tasks_committed >= 16 and iterations_on_slaves >= 60'
// RUN: %{total} < table.json 'bytes_between_slaves > 16 << 20 > bytes_through_master'
// RUN: %{remote} SPECC_CHAOS=3 ./prog table | cmp - wanted
//
// Slaves of one host hold one copy between them.
// RUN: env SPECC_POLICY=eager SPECC_STATS=host.json mpirun --allow-run-as-root --oversubscribe \
// RUN:   --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo \
// RUN:   -n 1 ./prog table : -n 4 ./prog_slave | cmp - wanted
// RUN: %{total} < host.json 'bytes_shared_on_hosts > 8 << 20'
//
// Chunks that count in one place, and chunks that depend on each other, are tracked instead.
// RUN: ./plain others > wanted && %{remote} SPECC_STATS=others.json ./prog others | cmp - wanted
// RUN: %counts others.json @counts 'tasks_committed >= 16'
// RUN: %counts others.json @chain 'tasks_squashed > 0'
//
// The master runs the tails itself, and a share of the iterations.
// RUN: %counts others.json @sum 'tails >= 8 and iterations_on_slaves < 350'
//
// Scratch of 256 KiB comes back with each task, as 88 bytes a line, but does not go out again. A
// late iteration needs what the one before has left in it.
// RUN: ./plain scratch > wanted && %{remote} SPECC_POLICY=always SPECC_STATS=scratch.json ./prog scratch | cmp - wanted
// RUN: %counts scratch.json @scratch 'tasks_committed >= 40 and not given_back'
// RUN: %{total} < scratch.json \
// RUN:   'bytes_through_master < 1.4 * 88 * 4096 * (tasks_committed + tasks_squashed)'
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 64, WORDS = 1 << 20, SCRATCH = 1 << 16 };

static unsigned hits[8], scratch[SCRATCH];

static unsigned mix(unsigned x, int rounds) {
  while (rounds--)
    x = (x ^ (x >> 9)) * 747796405u + 3;
  return x;
}

__attribute__((noinline)) static double weigh(const double *table, double *out, int rows) {
  double largest = 0;
  for (int i = 0; i < rows; i++) { // @table
    double total = 0;
    for (int k = 0; k < WORDS; k++)
      total += table[k] * ((i + k) % 7);
    out[i] = log(total * (i % 9));
    if (out[i] > largest)
      largest = out[i];
  }
  return largest;
}

static void read_table(void) {
  double *memory = malloc((WORDS + ROWS) * sizeof *memory);
#pragma specc sequential
  for (int k = 0; k < WORDS; k++)
    memory[k] = k % 1001 + k / 4096;
  errno = 0;
  double largest = weigh(memory, memory + WORDS, ROWS);
  printf("%a %d\n", largest, errno);
  fwrite(memory + WORDS, sizeof *memory, ROWS, stdout);
}

__attribute__((noinline)) static void shift(unsigned *to, const unsigned *from) {
  for (int i = 0; i < 400; i++) // @chain
    to[i] = mix(from[i], 2000);
}

static void run_others(void) {
  static unsigned chain[401];
  double sum = 0;
  for (int i = 0; i < 400; i++) // @counts
    hits[mix(i, 2000) & 7]++;
  shift(chain + 1, chain);
  for (int i = 0; i < 400; i++) // @sum
    sum += 1.0 / mix(i, 2000);
  printf("%u %u %u %a\n", hits[0], hits[7], chain[400], sum);
}

static void use_scratch(void) {
  unsigned total = 0;
  for (int i = 0; i < 96; i++) { // @scratch
    if (i == 90)
      total += scratch[SCRATCH / 2];
    for (int k = 0; k < SCRATCH; k++)
      scratch[k] = (i + 1) * k;
    total += scratch[mix(i, 2000) % SCRATCH];
  }
  printf("%u\n", total);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  if (strcmp(argv[1], "table") == 0)
    read_table();
  else if (strcmp(argv[1], "others") == 0)
    run_others();
  else
    use_scratch();
  return 0;
}
