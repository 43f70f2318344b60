// RUN: %python %S/../first_finding.py %s %t
// finding: refused: calls sched_yield
#include "work.h"
#include <sched.h>

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  for (int i = 0; i < items; i++) { // @blamed @hot
    printf("%lx\n", churn(i));
#ifndef ADVISED
    sched_yield(); // @blamed
#endif
  }
}
