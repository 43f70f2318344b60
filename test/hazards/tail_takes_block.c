/* The ordered part frees or resizes a block that the rest of the iteration has allocated.
 * args: 200 2000
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned *kept[256], state = 1;

static unsigned heavy(unsigned x, int rounds) {
  for (int r = 0; r < rounds; r++)
    x = (x * 31 + r) % 1000003;
  return x;
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]), rounds = atoi(argv[argc - 1]), used = 0;
  for (int i = 0; i < n; i++) { /* under test */
    unsigned *spare = malloc(24), *block = malloc(40);
    kept[255] = spare;
    state = state * 5 + heavy(i, rounds);
    if (state % 3 == 0 && used < 100)
      kept[used++] = block;
    else
      free(block);
  }
  for (int i = 0; i < n; i++) { /* under test */
    unsigned *spare = malloc(24), *block = malloc(8);
    state = state * 5 + heavy(i, rounds);
    int size = 3 + state % 200;
    block = realloc(block, size * sizeof *block);
    block[0] = size;
    block[size - 1] = state;
    kept[255] = spare;
    kept[100 + i % 100] = block;
  }
  for (int k = 100; k < 200; k++)
    state = state * 5 + kept[k][kept[k][0] - 1];
  printf("%u %d\n", state, used);
  return 0;
}
