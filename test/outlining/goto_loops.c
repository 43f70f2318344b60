/*
 * Loops made of labels and jumps: nested, entered in the middle, overlapping, and some that braces
 * would change.
 */
#include <stdio.h>

static unsigned mix(unsigned v) {
  int k = 0;
  goto middle;
top:
  v ^= v >> 13;
middle:
  v = v * 2654435761u + k;
  if (k++ % 3 == 0)
    goto top;
  if (k < 900)
    goto middle;
  if (k < 1000)
    goto top;
  return v;
}

static int leaves_outer_loop(int n) {
  int total = 0;
  for (int i = 0; i < n; i++) {
    int k = 0;
  again:
    total += ++k;
    if (total % 7 == 0)
      continue;
    if (total > 900)
      break;
    if (k < i)
      goto again;
    total++;
  }
  return total;
}

static int keeps_names(int n) {
  int *kept = 0, k = 0;
first:
  kept = (int[]){k, n};
  if (++k < n)
    goto first;
second:;
  int later = kept[0] + k;
  if (k-- > 3)
    goto second;
  return later;
}

int main(void) {
  int i = 0, k;
  unsigned v;
next: /* hot */
  v = i;
  k = 0;
inner:
  switch (v % 3) {
  case 0:
    v += 7;
    break;
  default:
    v = mix(v);
  }
  if (++k < 4)
    goto inner;
  printf("%d %u\n", i, v);
  if (++i < 300)
    goto next;
  printf("%d %d\n", leaves_outer_loop(i), keeps_names(i));
  return 0;
}
