/*
 * After a loop, closes every descriptor above stderr and forks. Relies on
 * neither process needing a descriptor that the program did not open.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define N 1000

static unsigned out[N];

int main(void) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned x = i;
    for (int k = 0; k < 60000; k++)
      x += ((x << 4) + 17) ^ ((x >> 5) + k);
    out[i] = x;
    if (i % 250 == 0)
      printf("%d %u\n", i, x);
  }
  fflush(stdout);
  closefrom(3);
  pid_t child = fork();
  if (child == 0) {
    out[7]++;
    printf("child sees %u\n", out[7]);
    return 5;
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) != child)
    return 2;
  printf("child returned %d, parent sees %u\n", WEXITSTATUS(status), out[7]);
  return 0;
}
