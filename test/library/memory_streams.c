/* Flushing a memory stream changes a variable that the loop reads, and glibc lists no such stream.
 * sequential: every iteration writes to a stream in memory */
#define _DEFAULT_SOURCE
#include <stdio.h>

static char *text;
static size_t size;
static unsigned out[200], recent[3];

static unsigned mix(unsigned x) {
  for (int k = 0; k < 400; k++)
    x = (x ^ x >> 11) * 2654435761u + k;
  return x;
}

int main(void) {
  FILE *log = open_memstream(&text, &size);
  unsigned digest = 0;
  for (int i = 0; i < 200; i++) {
    unsigned x = mix(i);
    recent[x % 3] ^= x;
    fputc('a' + (x + recent[i % 3]) % 26, log);
    fflush(log);
    out[i] = size;
  }
  for (int i = 0; i < 200; i++)
    digest = digest * 31 + out[i];
  printf("%u %s\n", digest, text);
}
