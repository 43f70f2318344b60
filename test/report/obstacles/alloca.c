// RUN: %python %S/../first_finding.py %s %t
// finding: refused: alloca
#include "work.h"

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  for (int i = 0; i < items; i++) { // @blamed @hot
#ifdef ADVISED
    char text[16 + argc];
#else
    char *text = alloca(16 + argc); // @blamed
#endif
    sprintf(text, "%lx", churn(i));
    puts(text);
  }
}
