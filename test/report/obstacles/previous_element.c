// RUN: %python %S/../first_finding.py %s %t SPECC_POLICY=always
// finding: conflict: 'history' is written
#include "work.h"

unsigned long history[100000];

static unsigned long guessFor(int step) {
#ifdef ADVISED
  return step;
#else
  return history[step - 1]; // @blamed
#endif
}

static void record(int step, unsigned long value) {
  history[step] = value; // @blamed
  printf("%lx\n", value);
}

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
  for (int step = 1; step < items; step++) // @blamed @hot
    record(step, churn(guessFor(step)));
}
