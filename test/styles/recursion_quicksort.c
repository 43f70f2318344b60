/* Divide and conquer: quicksort on a global array, with a helper that partitions.
 * args: 20000000
 * quick: 30000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static double *keys;

static void exchange(double *a, double *b) {
  double held = *a;
  *a = *b;
  *b = held;
}

static int partition(int low, int high) {
  int last_small = low - 1;
  for (int j = low; j < high; j++)
    if (keys[j] < keys[high])
      exchange(&keys[++last_small], &keys[j]);
  exchange(&keys[last_small + 1], &keys[high]);
  return last_small + 1;
}

static void sort(int low, int high) {
  if (low >= high)
    return;
  int pivot = partition(low, high);
  sort(low, pivot - 1);
  sort(pivot + 1, high); /* under test */
}

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]);
  keys = malloc(n * sizeof *keys);
  for (int i = 0; i < n; i++)
    keys[i] = drand48();
  sort(0, n - 1);
  double check = 0;
  for (int i = 0; i < n; i++)
    check = check * 0.999 + keys[i];
  printf("%a\n", check);
  return 0;
}
