/*
 * Writes that fail, and loops that count the failures: a full device, a pipe that nobody reads,
 * a pipe that is full and does not block, a descriptor that is open only for reading, and a file
 * that reaches its limit.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define N 200

static void write_to(const char *name, FILE *stream) {
  int failures = 0;
  errno = 0;
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 1500; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    failures += fprintf(stream, "%400lx\n", v) < 0;
    failures += fflush(stream) != 0;
  }
  printf("%s: %d failures, flag %d, errno %d\n", name, failures, ferror(stream), errno);
}

int main(void) {
  int ends[2];
  signal(SIGPIPE, SIG_IGN);
  write_to("file", fopen("rows", "w"));
  write_to("full device", fopen("/dev/full", "w"));

  if (pipe(ends) != 0)
    return 1;
  close(ends[0]);
  write_to("broken pipe", fdopen(ends[1], "w"));

  if (pipe(ends) != 0)
    return 1;
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  write_to("full pipe", fdopen(ends[1], "w"));

  FILE *swapped = fopen("swapped", "w");
  dup2(open("rows", O_RDONLY), fileno(swapped));
  write_to("read only", swapped);

  struct rlimit usual, small;
  getrlimit(RLIMIT_FSIZE, &usual);
  small = (struct rlimit){30000, usual.rlim_max};
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  write_to("limit", fopen("limited", "w"));
  return setrlimit(RLIMIT_FSIZE, &usual);
}
