/*
 * A loop with independent iterations fills a reserved range, and a SIGSEGV
 * handler makes each page writable at its first use. Relies on the handler
 * running for a fault in any iteration.
 * sequential: tasks cannot touch the pages before the handler has
 */
#define _DEFAULT_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define N (64 * 1024)
#define PAGE 4096

static void commit_page(int number, siginfo_t *info, void *context) {
  (void)context;
  void *page = (void *)((uintptr_t)info->si_addr / PAGE * PAGE);
  if (mprotect(page, PAGE, PROT_READ | PROT_WRITE) != 0)
    _exit(number);
}

int main(void) {
  struct sigaction action = {.sa_sigaction = commit_page, .sa_flags = SA_SIGINFO};
  unsigned *out = mmap(NULL, N * sizeof *out, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (out == MAP_FAILED || sigaction(SIGSEGV, &action, NULL) != 0)
    return 2;
  for (int i = 0; i < N; i++) {
    unsigned x = i;
    for (int k = 0; k < 1000; k++)
      x = (x ^ (x >> 9)) * 747796405u + 3;
    out[i] = x;
  }
  for (int i = 0; i < N; i += 4099)
    printf("%d %u\n", i, out[i]);
  return 0;
}
