/*
 * A tool either packs or unpacks. Each way makes one long call and, unless that
 * finds nothing, a second one. Both ways meet at the same return.
 */
#include <stdio.h>

static unsigned long scan(unsigned long v, int steps) {
  for (int k = 0; k < steps; k++)
    v = v * 6364136223846793005ul + (v >> 33) + 1;
  return v;
}

__attribute__((noinline)) static unsigned long convert(int pack, unsigned long seed, int steps) {
  unsigned long result;
  if (pack) {
    result = scan(seed, steps);
    if (result % 7 != 0)
      result ^= scan(seed + 1, steps);
  } else {
    result = scan(seed + 2, steps);
    if (result % 5 != 0)
      result += scan(seed + 3, steps);
  }
  return result;
}

int main(int argc, char **argv) {
  printf("%lu\n", convert(argc == 1, 12345, 400000 * argc));
  printf("%lu\n", convert(argc != 1, 67890, 400000 * argc)); /* under test */
  return 0;
}
