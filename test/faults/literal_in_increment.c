/*
 * The loop's cursor points to a compound literal made in the increment. Such a
 * literal lives until the whole for statement ends.
 */
#include <stdio.h>

#define N 3000

struct span {
  int low, high;
};

static unsigned long out[N];

int main(void) {
  int next = 0;
  for (const struct span *s = &(struct span){0, 10}; s->low < N;
       s = &(struct span){next, next + 10}) {
    for (int i = s->low; i < s->high; i++) { /* hot */
      unsigned long v = i;
      for (int k = 0; k < 500; k++)
        v = v * 6364136223846793005ul + (v >> 40) + 1;
      out[i] = v;
    }
    next = s->high;
  }
  for (int i = 0; i < N; i += 100)
    printf("%d %lu\n", i, out[i]);
  return 0;
}
