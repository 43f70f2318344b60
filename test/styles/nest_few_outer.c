/* A nest with three outer iterations of unequal cost, which leave slaves idle.
 * args: 30000
 * quick: 300
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static unsigned long table[3][100000];

static unsigned long scramble(unsigned long x) {
  for (int i = 0; i < 4000; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1;
  return x;
}

int main(int argc, char **argv) {
  int width = atoi(argv[argc - 1]), rows = argc + 1;
  for (int row = 0; row < rows; row++) { /* under test */
    long odd = 0;
    for (int column = 0; column < width * (row + 1); column++) {
      table[row][column] = scramble(row * 1000003 + column);
      odd += table[row][column] & 1;
      if (table[row][column] % 500 == 0)
        printf("%d %d\n", row, column);
    }
    printf("%ld\n", odd);
  }
  printf("%lx\n", table[1][width] ^ table[2][2 * width]);
  return 0;
}
