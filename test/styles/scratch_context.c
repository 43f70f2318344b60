/* Scratch: a sieve buffer, reached through a context struct, is refilled for each segment.
 * args: 9000
 * quick: 120
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sieve {
  int width, prime_count;
  int *primes;
  unsigned char *marks;
};

static int count_segment(struct sieve *s, long low) {
  memset(s->marks, 1, s->width);
  for (int p = 0; p < s->prime_count; p++)
    for (long at = (s->primes[p] - low % s->primes[p]) % s->primes[p]; at < s->width; at += s->primes[p])
      s->marks[at] = 0;
  int found = 0;
  for (int at = 0; at < s->width; at++)
    found += s->marks[at];
  return found;
}

int main(int argc, char **argv) {
  struct sieve s = {16000, 0, malloc(40000 * sizeof(int)), malloc(16000)};
  for (int n = 2; n < 400000; n++) {
    int d = 2;
    while (d * d <= n && n % d)
      d++;
    if (d * d > n)
      s.primes[s.prime_count++] = n;
  }
  long total = 0;
  for (long segment = 0; segment < atol(argv[argc - 1]); segment++) /* under test */
    total += count_segment(&s, 100000000000 + segment * s.width);
  printf("%ld\n", total);
  return 0;
}
