// RUN: %python %S/../first_finding.py %s %t
// finding: refused: setjmp
#include "work.h"
#include <setjmp.h>

jmp_buf recovery;

#ifdef ADVISED
static void printAll(int items) {
  for (int i = 0; i < items; i++) // @hot
    printf("%lx\n", churn(i));
}
#endif

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  if (setjmp(recovery) != 0) // @blamed
    return 1;
#ifdef ADVISED
  printAll(items);
#else
  for (int i = 0; i < items; i++) // @blamed
    printf("%lx\n", churn(i));
#endif
}
