/* Corners of one table, wide and tall. A task that has filled some must still report the cells
 * beyond them, where it reads what an earlier iteration left.
 * expect: parallel
 */
#include <stdio.h>

enum { SIDE = 40 };
static unsigned table[SIDE][SIDE];

__attribute__((noinline)) static void fill(int rows, int columns, unsigned seed) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      table[i][j] = seed * (i + 3) + j;
}

__attribute__((noinline)) static unsigned weigh(int rows, int columns) {
  unsigned sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      sum += table[i][j] * (i + 2 * j + 1);
  return sum;
}

int main(void) {
  for (int n = 0; n < 3000; n++) { /* hot */
    unsigned sum = 0;
    for (int k = 0; k < 12; k++) {
      int rows = k % 2 ? 20 : 6, columns = k % 2 ? 10 : 24;
      fill(rows, columns, n + k);
      sum += weigh(rows, columns);
    }
    if (n % 211 == 0)
      fill(21 + n % 9, 25 + n % 7, sum);
    if (n % 97 == 0)
      sum += n % 3 == 0 ? weigh(21, 10) : n % 3 == 1 ? weigh(6, 25) : weigh(7, 11);
    printf("%u\n", sum);
  }
  printf("%u\n", weigh(SIDE, SIDE));
  return 0;
}
