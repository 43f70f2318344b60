/*
 * One late iteration overflows a buffer, which the checked copy must find and abort on.
 * flags: -D_FORTIFY_SOURCE=2
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char source[64], small[16];

static void leave(int signal) { exit(signal); }

int main(int argc, char **argv) {
  signal(SIGABRT, leave);
  memset(source, 'a' + argc, sizeof source);
  for (int i = 0; i < 300; i++) { /* hot */
    unsigned v = i;
    for (int k = 0; k < 4000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    memcpy(small, source, i == 270 ? 16 + argc : 1 + v % 16);
    printf("%d %u %c\n", i, v, small[0]);
    fflush(stdout);
  }
  return 0;
}
