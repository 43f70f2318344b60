/* All-pairs shortest paths. Each sweep reads the pivot's row, which one of its iterations writes.
 * args: 1100
 * quick: 96
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = atoi(argv[argc - 1]), *way = malloc(sizeof *way * n * n);
  for (int i = 0; i < n * n; i++)
    way[i] = rand() % 1000 - (i % (n + 1) == 0 && i % 40 == 0 ? 1000 : 0);
  for (int k = 0; k < n; k++) /* under test */
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if ((way[i * n + k] + way[k * n + j]) / 2 < way[i * n + j])
          way[i * n + j] = (way[i * n + k] + way[k * n + j]) / 2;
  unsigned long hash = 0;
  for (int i = 0; i < n * n; i++)
    hash = hash * 31 + way[i];
  printf("%lx\n", hash);
  return 0;
}
