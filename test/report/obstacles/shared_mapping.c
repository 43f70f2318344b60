// RUN: %python %S/../first_finding.py %s %t SPECC_POLICY=always
// finding: given-back: shared mapping
#include "work.h"
#include <sys/mman.h>

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  long *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  shared[1] = items;
#ifdef ADVISED
  long copy[2] = {shared[0], shared[1]};
  shared = copy;
#endif
  for (int i = 0; i < items; i++) // @blamed @hot
    printf("%lx\n", churn(i + shared[i % 2]));
}
