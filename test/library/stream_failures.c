/*
 * Writes that fail, and loops that count the failures: a full device, a pipe that nobody reads,
 * a pipe that is full and does not block, and a descriptor that is open only for reading.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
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
  return 0;
}
