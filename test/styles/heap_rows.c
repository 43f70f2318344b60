/* Digests a large heap row by row, and prints as it goes. The argument is its size in MB.
 * args: 2300
 * quick: 3
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROW = 1 << 13 };

int main(int argc, char **argv) {
  long rows = atol(argv[argc - 1]) * (1 << 20) / (ROW * sizeof(long));
  unsigned long *heap = malloc(rows * ROW * sizeof *heap);
  for (long i = 0; i < rows * ROW; i++)
    heap[i] = i * 7;
  for (long row = 0; row < rows; row++) { /* under test */
    unsigned long x = 0;
    for (int round = 0; round < 16; round++)
      for (int i = 0; i < ROW; i++)
        x = (x ^ x >> 13) * 2654435761u + heap[row * ROW + i];
    printf("%lx\n", x);
  }
  return 0;
}
