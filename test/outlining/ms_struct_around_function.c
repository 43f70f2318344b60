/*
 * #pragma ms_struct is on around the function and off at the end of the file. It changes how
 * the loop lays out bit-fields.
 */
#include <stdio.h>

static unsigned long out[300];

#pragma ms_struct on
int main(void) {

  for (int i = 0; i < 300; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 2000; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    out[i] = v % 1000 * 1000 + sizeof(struct { char a : 3; long b : 9; short c; });
  }
  for (int i = 0; i < 300; i += 30)
    printf("%d %lu\n", i, out[i]);
  return 0;
}
#pragma ms_struct off
