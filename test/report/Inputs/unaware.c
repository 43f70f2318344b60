/* Prints all that sampling its stack might disturb, and exits with the status that it is given. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 100000000

int main(int argc, char **argv) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  errno = EDOM;
  unsigned long state = argc;
  for (long i = 0; i < ROUNDS; i++)
    state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
  printf("%lx %d\n", state, errno);
  printf("%d\n", poll(NULL, 0, 10));
  sigpending(&all);
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    printf("%d%d", action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN,
           sigismember(&all, number));
  }
  for (int each = 1; each < argc; each++)
    printf("[%s]", argv[each]);
  printf("%d\n", getchar());
  return atoi(argv[1]);
}
