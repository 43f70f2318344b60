/*
 * Without optimization the library answers every call, and its answers are not the optimizer's.
 * flags: -O0
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define N 200

static char keys[N + 1][8];

int main(void) {
  for (int i = 0; i <= N; i++)
    sprintf(keys[i], "%07d", i * 7919 % 1000 * 9973);
  for (int i = 0; i < N; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 1500; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    printf("%d %d\n", memcmp(keys[i], keys[i + 1], 4), (isdigit)(v >> 58));
  }
  return 0;
}
