// A sequential trace must pass over a short recursion that is entered often. Each look at it asks
// for all signal handlers, and a preloaded library counts those questions.
// RUN: clang -DCOUNTER -shared -fPIC %s -o %t.so
// RUN: specc %s -o %t -Rpass=specc 2>&1 | grep 'function can run out of order'
// RUN: env LD_PRELOAD=%t.so SPECC_SLAVES=0 SPECC_TRACE=%t.trace %t 2>&1 | FileCheck %s
// CHECK: {{^}}asked {{[1-9][0-9]?[0-9]?[0-9]?}} times
#define _GNU_SOURCE
#include <stdio.h>

#ifdef COUNTER
#include <dlfcn.h>
#include <signal.h>

static long asked;

int sigaction(int number, const struct sigaction *wanted, struct sigaction *old) {
  asked += number == SIGUSR1;
  return ((__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction"))(number, wanted, old);
}

__attribute__((destructor)) static void report(void) { dprintf(2, "asked %ld times\n", asked); }
#else
static unsigned cells[256];

static void mix(unsigned *first, int count) {
  if (count < 2)
    return;
  mix(first, count / 2);
  mix(first + count / 2, count / 2);
  for (int i = 0; i < count / 2; i++)
    first[i] = first[i] * 31 + first[count - 1 - i] + 1;
}

int main(int argc, char **argv) {
  for (int round = 0; round < 20000; round++)
    mix(cells, 256 >> (argc - 1));
  printf("%u\n", cells[0]);
}
#endif
