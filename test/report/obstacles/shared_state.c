// RUN: %python %S/../first_finding.py %s %t SPECC_POLICY=always
// finding: conflict: 'seed' is written
#include "work.h"

static unsigned long seed = 1;

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  for (int i = 0; i < items; i++) { // @blamed @hot
#ifdef ADVISED
    seed = i;
#endif
    unsigned long drawn = churn(seed + i); // @blamed
    printf("%lx\n", drawn);
    seed = drawn >> 3; // @blamed
  }
}
