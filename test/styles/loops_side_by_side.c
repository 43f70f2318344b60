/* Whole loops: two recurrences, neither of which can be split, in one function.
 * args: 300000000
 * quick: 2000000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  long n = atol(argv[argc - 1]);
  double x = 0.1;
  for (long i = 0; i < n; i++)
    x = 3.7 * x * (1 - x);
  printf("%a\n", x);
  unsigned long h = 7;
  for (long i = 0; i < n; i++) /* under test */
    h = (h ^ h >> 31) * 0x94d049bb133111ebu + i;
  printf("%lx\n", h);
  return 0;
}
