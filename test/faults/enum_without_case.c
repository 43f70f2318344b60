/*
 * Each command selects a gain. Some commands carry a combination of flags that
 * no case names, and then the gain of the command before stays in force.
 */
#include <stdio.h>

#define N 400

enum command { QUIET = 1, NORMAL = 2, LOUD = 4 };

static enum command commands[N];
static unsigned long out[N];

int main(void) {
  for (int i = 0; i < N; i++)
    commands[i] = i % 5 == 0 ? 1 << i % 3 : QUIET | LOUD;
  unsigned gain = 7;
  for (int i = 0; i < N; i++) { /* hot */
    switch (commands[i]) {
    case QUIET:
      gain = 3 + i;
      break;
    case NORMAL:
      gain = 11 * i;
      break;
    case LOUD:
      gain = 101 * i;
      break;
    }
    unsigned long v = i;
    for (int k = 0; k < 2000; k++)
      v = v * 6364136223846793005ul + gain + (v >> 41);
    out[i] = v;
  }
  for (int i = 0; i < N; i++)
    printf("%d %lu\n", i, out[i]);
  return 0;
}
