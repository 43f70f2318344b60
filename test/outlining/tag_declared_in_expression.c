/*
 * A tag and an enumerator declared inside an expression before the loop hide those of
 * the file.
 */
#include <stdio.h>

static unsigned long out[300];
struct item { char key; };
enum { KIND = 2 };

int main(void) {
  printf("%zu\n", sizeof(struct item { long key; enum { KIND = 9 } kind; }));
  for (int i = 0; i < 300; i++) { /* hot */
    unsigned long v = i;
    for (int k = 0; k < 2000; k++)
      v = v * 6364136223846793005ul + (v >> 40) + 1;
    out[i] = v % 1000 * 1000 + sizeof(struct item) + KIND;
  }
  for (int i = 0; i < 300; i += 30)
    printf("%d %lu\n", i, out[i]);
  return 0;
}

