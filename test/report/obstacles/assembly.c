// RUN: %python %S/../first_finding.py %s %t
// finding: refused: inline assembly
#include "work.h"

static unsigned long swapped(unsigned long word) {
#ifdef ADVISED
  return __builtin_bswap64(word);
#else
  __asm__("bswap %0" : "+r"(word)); // @blamed
  return word;
#endif
}

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  for (int i = 0; i < items; i++) // @blamed @hot
    printf("%lx\n", swapped(churn(i)));
}
