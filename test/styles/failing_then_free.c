/* A dependence that fails at first and then stops, and blocks that outlive their tasks.
 * args: 30000 20000
 * quick: 900 300
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  int count = atoi(argv[1]), rounds = atoi(argv[argc - 1]);
  char **labels = malloc(count * sizeof *labels);
  unsigned calibration = 1;
  for (int i = 0; i < count; i++) { /* under test */
    unsigned x = calibration + i;
    for (int k = 0; k < rounds; k++)
      x = (x ^ x >> 13) * 2654435761u + k;
    if (i < count / 20)
      calibration = x;
    char text[16];
    sprintf(text, "%x", x);
    labels[i] = strdup(text);
  }
  for (int i = 0; i < count; i++) {
    if (i % 100 == 0)
      puts(labels[i]);
    free(labels[i]);
  }
  return 0;
}
