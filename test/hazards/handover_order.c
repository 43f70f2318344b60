/* An ordered part must see what the rest of the loop had written by then, and nothing later.
 * args: 90 40
 */
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 32 };
static unsigned cells[WIDTH], counts[WIDTH], state = 1;
static int rounds;

static unsigned heavy(unsigned x) {
  for (int r = 0; r < rounds * 50; r++)
    x = (x * 31 + r) % 1000003;
  return x;
}

static void overwritten_afterwards(int n) {
  for (int i = 0; i < n; i++) { /* under test */
    unsigned x = heavy(i);
    cells[x % WIDTH] = x;
    state = state * 5 + cells[state % WIDTH];
    cells[x / 7 % WIDTH] = i;
  }
}

static void overwritten_by_the_test(int n) {
  for (int i = 0; (cells[i * 5 % WIDTH] = heavy(i)), i < n; i++)
    state = state * 5 + cells[state % WIDTH];
}

static void counted(int n) {
  for (int i = 0; i < n; i++) { /* under test */
    for (int k = 0; k < rounds; k++)
      counts[heavy(i + k) % WIDTH]++;
    state = state * 5 + counts[state % WIDTH];
  }
}

static void left_early(int n) {
  for (int i = 0; i < n; i++) { /* under test */
    for (int k = 0; k < WIDTH; k++)
      cells[k] = heavy(i + k);
    state = state * 5 + cells[state % WIDTH];
    if (i > n / 2 && state % 4 == 0)
      break;
  }
}

static void regrown(int n) {
  static unsigned *block;
  for (int i = 0; i < n; i++) { /* under test */
    int size = 4 + i * i;
    block = realloc(block, size * sizeof *block);
    for (int k = 0; k < size; k++)
      block[k] = k < 8 ? heavy(i + k) : k;
    state = state * 5 + block[state % size];
  }
}

static void check(void loop(int), int n) {
  loop(n);
  unsigned digest = 0;
  for (int k = 0; k < WIDTH; k++)
    digest = digest * 31 + cells[k] + counts[k];
  printf("%u %u\n", state, digest);
}

int main(int argc, char **argv) {
  rounds = atoi(argv[argc - 1]);
  int n = atoi(argv[1]);
  check(overwritten_afterwards, n);
  check(overwritten_by_the_test, n);
  check(counted, n);
  check(left_early, n);
  check(regrown, n);
  return 0;
}
