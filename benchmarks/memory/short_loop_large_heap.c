/* A loop of about 10 ms that is entered 1,000 times while the heap holds 2 GB. Its scratch table and
 * its ordered sum keep it from running in place.
 * args: 2048 1000
 * quick: 64 20
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 400, WINDOW = 64, ROUNDS = 32 };
static double scratch[WINDOW];

static double assess(const double *window) {
  double score = 0;
  for (int k = 0; k < WINDOW; k++)
    scratch[k] = window[k];
  for (int round = 0; round < ROUNDS; round++)
    for (int k = 0; k < WINDOW; k++)
      score += scratch[k] = sin(scratch[(k * 7 + round) % WINDOW] + round);
  return score;
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  size_t count = (size_t)atoi(argv[1]) << 17, at = 0;
  double *table = malloc(count * sizeof *table);
  if (!table)
    return 1;
  for (size_t i = 0; i < count; i += 512)
    table[i] = i % 1009;
  for (int step = 0; step < atoi(argv[2]); step++) {
    double sum = 0;
    for (size_t i = at; i < at + ITEMS * WINDOW; i++)
      table[i] = i % 97 + step;
    for (int item = 0; item < ITEMS; item++)
      sum += assess(table + at + item * WINDOW);
    at = (at * 31 + (size_t)(fabs(sum) * 1e6)) % (count - ITEMS * WINDOW);
  }
  printf("%zu\n", at);
  free(table);
  return 0;
}
