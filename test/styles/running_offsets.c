/* Running totals that the body reads: a local, a global and a field, of 4 and 8 bytes. No predictor
 * can guess their steps, so each loop runs in parallel only if its total is computed ahead.
 * args: 6000
 * quick: 800
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

struct archive {
  int *sizes;
  long used;
};

static unsigned position;

static unsigned scramble(unsigned seed) {
  for (int round = 0; round < 50000; round++)
    seed = (seed ^ seed >> 11) * 747796405u + round;
  return seed;
}

int main(int argc, char **argv) {
  int count = argc > 1 ? atoi(argv[1]) : 800;
  struct archive *store = calloc(1, sizeof *store);
  store->sizes = malloc(count * sizeof *store->sizes);
  for (int i = 0; i < count; i++)
    store->sizes[i] = 1 + rand() % 97;

  int start = 0;
  for (int i = 0; i < count; i++) { /* hot */
    start += store->sizes[i];
    printf("%u\n", scramble(start));
  }
  for (int i = 0; i < count; i++) { /* hot */
    printf("%u\n", scramble(position));
    position += store->sizes[i];
  }
  for (int i = 0; i < count; i++) { /* hot */
    if (store->sizes[i] % 3 != 0)
      store->used += store->sizes[i];
    printf("%u\n", scramble(store->used));
  }
  printf("%d %u %ld\n", start, position, store->used);
  return 0;
}
