/* Label addresses come from a static table, pass from one iteration to the next, and lead out. */
#include <stdio.h>

int main(void) {
  static const void *const steps[] = {&&add, &&rotate, [2 ... 3] = &&multiply};
  const void *first = &&add;
  for (int i = 0; i < 400; i++) { /* hot */
    unsigned v = i, laps = 2000;
    goto *first;
  add:
    v += 12345;
    goto *(--laps != 0 ? steps[v >> 30] : &&print);
  rotate:
    v = v << 7 | v >> 25;
    goto *steps[2];
  multiply:
    v *= 2654435761u;
    goto *steps[0];
  print:
    printf("%d %u\n", i, v);
    first = i < 150 ? &&add : &&rotate;
    if (i == 350)
      goto *&&done;
  }
  puts("never");
done:
  return 0;
}
