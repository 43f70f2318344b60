// RUN: %python %S/../first_finding.py %s %t
// finding: refused: needs 'state' from the one before
#include <stdio.h>

int main(int argc, char **argv) {
  unsigned long state = argc;
  for (long i = 0; i < 150000000; i++) // @blamed
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
  printf("%lx\n", state);
}
