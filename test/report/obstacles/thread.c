// RUN: %python %S/../first_finding.py %s %t
// finding: threads: thread
#include "work.h"
#include <pthread.h>
#include <unistd.h>

static void *awaitSignal(void *unused) { return pause() < 0 ? unused : NULL; }

static void startWatcher(void) {
  pthread_t watcher;
  pthread_create(&watcher, NULL, awaitSignal, NULL); // @blamed
}

int main(int argc, char **argv) {
  int items = itemsOf(argc, argv);
#ifndef ADVISED
  startWatcher();
#endif
  for (int i = 0; i < items; i++) // @blamed @hot
    printf("%lx\n", churn(i));
#ifdef ADVISED
  startWatcher();
#endif
}
