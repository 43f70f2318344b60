/* The Game of Life on a torus: two buffers that swap, read through subscripts that wrap around.
 * args: 700 200
 * quick: 60 6
 */
#include <stdio.h>
#include <stdlib.h>

static int neighbours(const char *cells, int n, int y, int x) {
  int count = -cells[y * n + x];
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      count += cells[(y + dy + n) % n * n + (x + dx + n) % n];
  return count;
}

static void step(const char *from, char *to, int n) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int count = neighbours(from, n, y, x);
      to[y * n + x] = count == 3 || (count == 2 && from[y * n + x]);
    }
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[argc - 1]);
  char *now = malloc(n * n), *next = malloc(n * n);
  for (int i = 0; i < n * n; i++)
    now[i] = rand() % 3 == 0;
  for (int t = 0; t < steps; t++) { /* under test */
    /* The last step reads what it writes, so it must not run in place. */
    step(now, t + 1 < steps ? next : now, n);
    char *old = now;
    now = next;
    next = old;
  }
  unsigned long hash = 0;
  for (int i = 0; i < n * n; i++)
    hash = hash * 31 + next[i];
  printf("%lx\n", hash);
  return 0;
}
