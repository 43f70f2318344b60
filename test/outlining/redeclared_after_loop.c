/*
 * A later declaration raises the alignment of a global. The loop must see the earlier one.
 */
#include <stdio.h>

static unsigned long out[300];
extern char table[3];

int main(void) {

  for (int i = 0; i < 300; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 2000; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    out[i] = v % 1000 * 1000 + __alignof__(table);
  }
  for (int i = 0; i < 300; i += 30)
    printf("%d %lu\n", i, out[i]);
  return 0;
}

char table[3] __attribute__((aligned(64)));
