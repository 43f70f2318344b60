/* Iterations allocate large blocks that outlive them: filled, sparse, grown, and in the place of
 * one that they have freed. Some read the block of the iteration before. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 48, SIZE = 300000 };

static unsigned char *blocks[COUNT];

static void fill(unsigned char *bytes, long size, unsigned seed) {
  for (unsigned char *next = bytes; next < bytes + size;) {
    seed = seed * 1103515245 + 12345;
    for (unsigned run = seed >> 29; run-- && next < bytes + size;)
      *next++ = seed >> 16;
  }
}

int main(void) {
  /* What a slave leaves blank must not show the heap's old contents. */
  void *volatile dirt[200];
  for (int i = 0; i < 200; i++)
    dirt[i] = memset(malloc(100000), 0x5a, 100000);
  for (int i = 0; i < 199; i++)
    free(dirt[i]);

  for (int i = 0; i < COUNT; i++) { /* hot */
    unsigned char *block;
    if (i % 4 == 0) {
      block = calloc(SIZE, 1);
      block[7 * i] = block[SIZE / 2 + i] = block[SIZE - 1] = i + 1;
    } else if (i % 4 == 1) {
      fill(block = malloc(SIZE / 2), SIZE / 2, i);
      block = realloc(block, SIZE);
      memset(block + SIZE / 2, i % 8 - 1, SIZE / 2);
    } else if (i % 4 == 2) {
      fill(blocks[i] = malloc(SIZE), SIZE, i);
      int kept = blocks[i][SIZE / 3 + i];
      free(blocks[i]);
      block = calloc(SIZE, 1);
      block[i] = kept;
    } else {
      fill(block = aligned_alloc(4096, 74 * 4096), SIZE, i);
      if (i % 16 == 15)
        block[SIZE / 2] += blocks[i - 2][SIZE / 4];
    }
    blocks[i] = block;
  }

  for (int i = 0; i < COUNT; i++) {
    unsigned long hash = 0;
    for (long at = 0; at < SIZE; at++)
      hash = hash * 31 + blocks[i][at];
    printf("%lx\n", hash);
    free(blocks[i]);
  }
  return 0;
}
