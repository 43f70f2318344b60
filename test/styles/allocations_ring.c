/* Millions of blocks that outlive their iteration, and are freed thousands of iterations later.
 * args: 6000000
 * quick: 20000
 */
#include <stdio.h>
#include <stdlib.h>

enum { KEPT = 1 << 17 };

static unsigned *ring[KEPT];

int main(int argc, char **argv) {
  long count = atol(argv[argc - 1]), sum = 0;
  for (long i = 0; i < count; i++) { /* under test */
    unsigned x = i, length = 1 + i % 20, *block = malloc(length * sizeof *block);
    for (int k = 0; k < 300; k++)
      x = (x ^ x >> 13) * 2654435761u + k;
    for (unsigned k = 0; k < length; k++)
      block[k] = x + k;
    if (ring[i % KEPT])
      sum += *ring[i % KEPT];
    free(ring[i % KEPT]);
    ring[i % KEPT] = block;
  }
  printf("%ld %u\n", sum, *ring[0]);
  return 0;
}
