/* Prediction: a cursor that the long computation moves, nearly always by the same amount.
 * args: 6000 100000
 * quick: 600 500
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

static struct {
  int cursor;
  unsigned digests[8000];
} decoder;

int main(int argc, char **argv) {
  int frames = atoi(argv[1]), rounds = atoi(argv[argc - 1]);
  for (int frame = 0; frame < frames; frame++) { /* under test */
    unsigned x = decoder.cursor;
    for (int k = 0; k < rounds; k++)
      x = (x ^ x >> 13) * 2654435761u + k;
    decoder.digests[frame] = x;
    decoder.cursor += x % 500 == 0 ? 7 : 12;
  }
  printf("%d %u\n", decoder.cursor, decoder.digests[frames - 1]);
  return 0;
}
