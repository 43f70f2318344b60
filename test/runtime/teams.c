// Remote slaves keep a loop's data between its sweeps.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: specc --effort=4 %s -o prog -lm && clang -O2 %s -o plain -lm
// DEFINE: %{remote} = env SPECC_SHARED_MEMORY=0 SPECC_POLICY=eager
//
// With 7 members the tree has two levels.
// RUN: ./plain 60 > wanted && %{remote} SPECC_SLAVES=7 SPECC_STATS=all.json ./prog 60 | cmp - wanted
// RUN: %counts all.json @swapped 'iterations_on_slaves == 60 and not given_back'
// RUN: %counts all.json @rows 'iterations_in_place == 60 * 118'
// RUN: %counts all.json @pair 'iterations_on_slaves == 60 and not given_back'
// RUN: %counts all.json @back 'iterations_in_place == 60 * 118'
// RUN: %counts all.json @pivots 'iterations_on_slaves >= 598 and not given_back'
// RUN: %counts all.json @below 'iterations_in_place > 599 * 599 / 2 - 10'
// RUN: %counts all.json @between 'iterations_on_slaves == 60 and not given_back'
// RUN: %counts all.json @scaled 'iterations_in_place == 60 * 120'
// RUN: %counts all.json @gaps 'iterations_on_slaves == 60 and not given_back'
// RUN: %counts all.json @total 'iterations_on_slaves == 60 and not given_back'
//
// Chunks whose results interleave with what others read, and an inspector that meets old subscripts.
// RUN: %counts all.json @colours 'any("among each other" in e["reason"] for e in given_back)'
// RUN: %counts all.json @moved 'any("has a sweep" in e["reason"] for e in given_back)'
// RUN: %{remote} SPECC_SLAVES=2 SPECC_CHAOS=5 ./prog 60 | cmp - wanted
//
// Between two checkpoints, no sweep's data passes through the master. Forced terms double, so 2,046
// sweeps of 2 * 120 * 400 doubles meet 10.
// RUN: ./plain 2046 only > wanted && %{remote} SPECC_SLAVES=3 SPECC_STATS=long.json ./prog 2046 only | cmp - wanted
// RUN: %python -c "import json; assert json.load(open('long.json'))['bytes_through_master'] < 30 * 768000"
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline)) static

static int rows = 120, columns = 400;

APART double *noise(int count) {
  double *made = malloc(count * sizeof *made);
#pragma specc sequential
  for (int k = 0; k < count; k++)
    made[k] = rand() / (double)RAND_MAX - 0.5;
  return made;
}

APART void show(const void *from, size_t size) {
  unsigned digest = 0;
#pragma specc sequential
  for (size_t k = 0; k < size; k++)
    digest = digest * 31 + ((const unsigned char *)from)[k];
  printf("%u\n", digest);
}

/* Buffers that swap, a maximum, and a probe that the leader prints. */
APART void relax(int steps, int h, int w) {
  double *from = noise(h * w), *to = noise(h * w);
  for (int step = 0; step < steps; step++) { // @swapped
    double change = 0;
    for (int i = 1; i < h - 1; i++) // @rows
      for (int j = 1; j < w - 1; j++) {
        int at = i * w + j;
        to[at] = (from[at - w] + from[at + w] + from[at - 1] + from[at + 1]) / 4;
        if (fabs(to[at] - from[at]) > change)
          change = fabs(to[at] - from[at]);
      }
    if (step % 100 < 9)
      printf("%a %a\n", change, to[(step * 37 % (h - 2) + 1) * w + 9]);
    double *held = from;
    from = to, to = held;
  }
  show(from, h * w * sizeof *from);
}

/* Each sweep only reads what the other wrote, so its inspector does not report that. */
static double here[120][400], there[120][400];
APART void alternate(int steps, int h, int w) {
  for (int step = 0; step < steps; step++) { // @pair
    here[step % h][step % w] += here[(step + 70) % h][step % w] + 1;
    for (int i = 1; i < h - 1; i++)
      for (int j = 0; j < w; j++)
        there[i][j] = 0.3 * (here[i - 1][j] + here[i + 1][j] + here[i][j]);
    here[(step + 70) % h][step % w] -= there[step % h][step % w];
    for (int i = 1; i < h - 1; i++) // @back
      for (int j = 0; j < w; j++)
        here[i][j] += 0.1 * (there[i - 1][j] - there[h - 1 - i][j]);
  }
  show(here, sizeof here);
}

/* The leader reads down a column and swaps rows, and the chunks move with each step. */
APART void eliminate(int n, double a[n][n]) {
  for (int k = 0; k < n; k++) { // @pivots
    int pivot = k;
    for (int i = k + 1; i < n; i++)
      if (fabs(a[i][k]) > fabs(a[pivot][k]))
        pivot = i;
    for (int j = 0; j < n; j++) {
      double held = a[k][j];
      a[k][j] = a[pivot][j], a[pivot][j] = held;
    }
    for (int i = k + 1; i < n; i++) { // @below
      double factor = a[i][k] /= a[k][k];
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    }
  }
  show(a, sizeof(double[n][n]));
}

/* Between sweeps: the heap, the stack and `rand`. In them: `errno`, flags and a rounding mode. */
APART void scale(int steps, int h, int w) {
  double *grid = noise(h * w), *shifts = NULL;
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(FE_UPWARD);
  for (int step = 0; step < steps; step++) { // @between
    double weights[8];
    for (int k = 0; k < 8; k++)
      weights[k] = grid[rand() % (h * w)];
    free(shifts);
    shifts = malloc(h * sizeof *shifts);
    for (int i = 0; i < h; i++)
      shifts[i] = rand() % 9 - (step == steps - 3 && i == h - 2 ? 99 : 0);
    for (int i = 0; i < h; i++) // @scaled
      for (int j = 0; j < w; j++)
        grid[i * w + j] = fmin(sqrt(fabs(grid[i * w + j] + weights[j % 8]) + shifts[i]), 7) / 3;
  }
  printf("%d %d %a\n", errno, fetestexcept(FE_INVALID | FE_DIVBYZERO), shifts[5]);
  fesetround(FE_TONEAREST);
  show(grid, h * w * sizeof *grid);
}

static struct {
  double red, black;
} board[120][400];
APART void colour(int steps, int h, int w) {
  for (int step = 0; step < steps; step++) { // @colours
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        board[i][j].red = board[h - 1 - i][j].black * 0.9 + j;
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        board[i][j].black = board[h - 1 - i][j].red * 0.9 + i;
  }
  show(board, sizeof board);
}

static int order[120][2];
APART void permute(int steps, int h, int w) {
  for (int i = 0; i < h; i++)
    order[i][0] = i;
  for (int step = 0; step < steps; step++) { // @moved
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        there[order[i][0]][j] += i + step;
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w / 200; j++)
        order[i][j] = i < h / 2 ? order[i][j] : h + h / 2 - 1 - order[i][j];
  }
  show(there, sizeof there);
}

/* Fields that are only read, and so not tracked, lie between those that a member owns. */
static struct {
  double value, weight;
} cells[120][400];
APART void weigh(int steps, int h, int w) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      cells[i][j].weight = i + 1;
  for (int step = 0; step < steps; step++) { // @gaps
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        cells[i][j].value = cells[i][j].value * 0.5 + j;
    int at = 100 + (cells[100][5].value < 0);
    printf("%g\n", cells[at - 4][5].weight + cells[at + 4][5].weight);
  }
}

/* A sweep runs between the load of a sum and its store. */
static long total, terms[120][400], sums[120][400];
APART long advance(int h, int w) {
  for (int i = 0; i < h; i++)
    for (int j = 0; j < w; j++)
      terms[i][j] += i ^ j;
  return terms[3][5];
}
APART void accumulate(int steps, int h, int w) {
  for (int step = 0; step < steps; step++) { // @total
    total = total + advance(h, w);
    for (int i = 0; i < h; i++)
      for (int j = 0; j < w; j++)
        sums[i][j] += total;
  }
  show(sums, sizeof sums);
}

int main(int argc, char **argv) {
  int steps = atoi(argv[1]);
  rows += argc > 5, columns += argc > 5;
#pragma specc sequential
  {
    relax(steps, rows, columns);
    if (argc > 2)
      return 0;
    alternate(steps, rows, columns);
    eliminate(5 * rows, (void *)noise(25 * rows * rows));
    scale(steps, rows, columns);
    colour(steps, rows, columns);
    permute(steps, rows, columns);
    weigh(steps, rows, columns);
    accumulate(steps, rows, columns);
  }
  return 0;
}
