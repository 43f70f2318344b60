/*
 * A clock is read for progress lines. Its readings must never go backwards.
 * local: another host has other clocks, and strerror's text lies elsewhere there
 */
#include <stdio.h>
#include <string.h>
#include <time.h>

static unsigned results[400];

int main(void) {
  long last = 0, backwards = 0;
  for (int i = 0; i < 400; i++) { /* hot */
    unsigned v = i + strlen(strerror(1 + i % 30));
    for (int k = 0; k < 5000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    results[i] = v;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long now = time.tv_sec * 1000000000L + time.tv_nsec;
    backwards += now < last;
    last = now;
  }
  for (int i = 0; i < 400; i += 20)
    printf("%u\n", results[i]);
  printf("%ld\n", backwards);
  return 0;
}
