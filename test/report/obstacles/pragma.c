// RUN: %python %S/../first_finding.py %s %t
// finding: refused: #pragma specc sequential
#include "work.h"

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
#ifndef ADVISED
#pragma specc sequential
#endif
  for (int i = 0; i < items; i++) // @blamed @hot
    printf("%lx\n", churn(i));
}
