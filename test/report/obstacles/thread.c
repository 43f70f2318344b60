// RUN: %python %S/../first_finding.py %s %t
// finding: threads: start of a thread
#include "work.h"
#include <pthread.h>

static void *greet(void *unused) { return fputs("hello\n", stderr) < 0 ? unused : NULL; }

static void greetAside(void) {
  pthread_t greeter;
  pthread_create(&greeter, NULL, greet, NULL); // @blamed
  pthread_join(greeter, NULL);
}

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
#ifndef ADVISED
  greetAside();
#endif
  for (int i = 0; i < items; i++) // @blamed @hot
    printf("%lx\n", churn(i));
#ifdef ADVISED
  greetAside();
#endif
}
