/*
 * None of this ends, or fits on the stack, unless the optimizer does to it what it would do
 * without hooks.
 */
#include <stdio.h>

#define N 60

static int self_checks = 0;
static unsigned long out[N], state[16];

static unsigned long walk(unsigned long start, long steps) {
  for (long s = 0; s < steps; s++)
    start = start % 2 ? 3 * start + 1 : start / 2;
  return start;
}

__attribute__((noinline)) unsigned long far_walk(unsigned long start, long steps) {
  for (long s = 0; s < steps; s++)
    start = start % 2 ? 5 * start + 1 : start / 2;
  return start;
}

static void walk_into(unsigned long *result, long steps) {
  for (long s = 0; s < steps; s++)
    *result = walk(*result + s, 3);
}

/* Only a part of the loop's work is dead. */
static void half_dead(int rounds, long forever) {
  unsigned long digest = 0;
  for (int round = 0; round < rounds; round++) /* hot */
    for (int i = 0; i < N; i++) {
      out[i] += walk(i + 27 + round, 3000);
      digest = digest * 3 + walk(digest + i, forever);
      if (digest % 7 == 0)
        digest /= i + 1;
    }
  if (self_checks)
    printf("%lu\n", digest);
}

__attribute__((noinline)) static unsigned long pong(long rounds, int width, unsigned long carry);

__attribute__((noinline)) static unsigned long ping(long rounds, int width, unsigned long carry) {
  unsigned long mixed[8] = {carry};
  if (rounds <= 0)
    return carry;
  for (int k = 0; k < width; k++)
    mixed[(k + 1) % 8] = mixed[k % 8] * 33 + state[k];
  return pong(rounds - 1, width, mixed[rounds % 8] + rounds);
}

__attribute__((noinline)) static unsigned long pong(long rounds, int width, unsigned long carry) {
  for (int k = 0; k < width; k++) {
    state[k] += walk(carry, k);
    if (k == rounds % width)
      return ping(rounds - 1, width, carry + 1);
  }
  return 0;
}

static unsigned long count_down(long rounds, int width, unsigned long carry) {
  unsigned long mixed[8] = {carry};
  for (int k = 0; k < width; k++)
    mixed[(k + 1) % 8] = mixed[k % 8] * 33 + k;
  return rounds ? count_down(rounds - 1, width, mixed[rounds % 8] + rounds) : carry;
}

int main(int argc, char **argv) {
  long forever = argc * (1L << 60);
  unsigned long sum = 0, unused = 1, used = 1;
  for (long i = 0; i < forever; i++)
    sum += i * i;
  walk_into(&unused, forever);
  walk_into(&used, argc * 100);
  unsigned long first = walk(1, forever), second = walk(2, forever);
  if (self_checks)
    printf("%lu %lu\n", first, second);
  for (long i = 0; i < argc * 1000000000L; i++)
    sum += far_walk(7, argc * 100000);
  half_dead(argc + 3, forever);
  printf("%lu %lu %lu\n", sum, used, out[N - 1]);
  printf("%lu %lu\n", ping(300000, argc + 3, 1), count_down(300000, argc + 3, 1));
  return 0;
}
