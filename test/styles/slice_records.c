/* Input by scanf, a generator in a struct, and output through an advancing pointer.
 * args: 300000
 * quick: 3000
 * stdin: awk 'BEGIN { for (i = 1; i <= 1500; i++) print "item" i, i * 0.37 }'
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

struct generator {
  unsigned long state, increment;
};

static unsigned next(struct generator *g) {
  g->state = g->state * 6364136223846793005u + g->increment;
  return g->state >> 33;
}

int main(int argc, char **argv) {
  static double results[2000];
  struct generator g = {1, 1442695040888963407u};
  int steps = atoi(argv[argc - 1]);
  double *out = results, value;
  char name[32];
  while (scanf("%31s %lf", name, &value) == 2) { /* under test */
    double pull = next(&g) % 100;
    for (int i = 0; i < steps; i++)
      value = value * 0.99999 + pull / (value + 1);
    *out++ = value;
    printf("%s %.17g\n", name, value);
  }
  printf("%td %a\n", out - results, out[-1]);
  return 0;
}
