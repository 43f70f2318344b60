/* Rows whose addresses are loaded only under a condition. Some are missing, some are shared, and in
 * the last loop the address changes along the row.
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 96 };
static int columns = 500;

__attribute__((noinline)) static void smooth(double ***to, double **from) {
  for (int i = 0; i < ROWS; i++) /* hot */
    for (int j = 0; j < columns; j++) {
      double x = from[i][j] + j;
      for (int k = 0; k < 70; k++)
        x = x * 0.75 + 1 / (x + 2);
      if (i % 5 != 0 && j % 3 != 0)
        to[i][0][j] += x;
    }
}

__attribute__((noinline)) static void alternate(double **rows) {
  for (int i = 1; i < ROWS; i++) {
    double *two[2] = {rows[i - 1], rows[i]};
    for (int j = 0; j < columns; j++) {
      two[j > columns / 2 ? 0 : 1] = rows[i];
      if (j % 3 != 0)
        two[0][j] = two[0][j] * 0.5 + 1.0 / (i + j);
    }
  }
}

int main(int argc, char **argv) {
  double **rows = malloc(ROWS * sizeof *rows), **from = malloc(ROWS * sizeof *from);
  double ***to = malloc(ROWS * sizeof *to);
  columns += argc;
  for (int i = 0; i < ROWS; i++) {
    rows[i] = calloc(columns, sizeof(double));
    from[i] = calloc(columns, sizeof(double));
    to[i] = i % 5 == 0 ? NULL : &rows[i];
  }
  smooth(to, from);
  for (int i = 1; i < ROWS; i++)
    to[i] = &rows[i % 7];
  smooth(to, from);
  alternate(rows);
  double sum = 0;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < columns; j++)
      sum = sum * 0.999 + rows[i][j];
  printf("%a\n", sum);
  return 0;
}
