// An exit under a branch that runs in order does not draw the whole iteration into the tail.
// RUN: clang -O2 %s -o %t.plain -lm && specc %s -o %t
// RUN: %forced SPECC_STATS=%t.json %t 2000 9999 | cmp - <(%t.plain 2000 9999)
// RUN: %counts %t.json @keeps 'tails > 10 and ahead_of_commit > 10'
// RUN: %forced %t 2000 300 | cmp - <(%t.plain 2000 300)
// RUN: env SPECC_POLICY=eager SPECC_SLAVES=2 %t 2000 300 | cmp - <(%t.plain 2000 300)
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = atoi(argv[1]), most = atoi(argv[2]), count = 0, room = 0;
  double *kept = NULL;
  for (int i = 0; i < n; i++) { // @keeps
    double score = 0;
    for (int k = 0; k < n; k++)
      score += sin(i * k);
    if (score < 0)
      continue;
    if (count == room) {
      room = 2 * room + 4;
      if (room > most || !(kept = realloc(kept, room * sizeof *kept))) {
        printf("full at %d\n", i);
        return 0;
      }
    }
    kept[count++] = score;
  }
  printf("%d %a %a\n", count, kept[0], kept[count - 1]);
}
