/* Searches random rate-1/3 binary quasi-cyclic codes for the largest minimum distance and prints the best weight enumerator.
 * args: 19 1950
 * quick: 17 310
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long u64;

#define BLOCKS 3
#define MAXM 21
#define MAXN (BLOCKS * MAXM)

static int m, n;
static u64 G[MAXM];          // generator matrix [I | A | B], one word per row
static long A[MAXN + 1];     // weight distribution of the current code
static long bestA[MAXN + 1];
static unsigned char ones[1 << 16];

static u64 mix(u64 z)
{
  z = (z + 1) * 0x9e3779b97f4a7c15ULL;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
  return z ^ z >> 31;
}

static int wt(u64 x)
{
  return ones[x & 0xffff] + ones[x >> 16 & 0xffff] + ones[x >> 32 & 0xffff] + ones[x >> 48];
}

// multiply by x modulo x^m - 1
static u64 rot(u64 p)
{
  return (p << 1 | p >> (m - 1)) & ((1ULL << m) - 1);
}

// The polynomials depend only on the trial number, so a code can be quoted by it.
static void build(int trial)
{
  for (int i = 0; i < m; i++) G[i] = 1ULL << i;
  for (int b = 1; b < BLOCKS; b++) {
    u64 p = mix((u64)trial * BLOCKS + b) >> (64 - m);
    for (int i = 0; i < m; i++, p = rot(p)) G[i] |= p << b * m;
  }
}

// Walk all codewords in Gray code order; returns the minimum distance.
static int enumerate(void)
{
  u64 c = 0;
  memset(A, 0, sizeof A);
  A[0] = 1;
  for (unsigned long i = 1; i < 1UL << m; i++) {
    int r = 0;
    while (!(i >> r & 1)) r++;
    c ^= G[r];
    A[wt(c)]++;
  }
  int d = 1;
  while (!A[d]) d++;
  return d;
}

static int griesmer(void)
{
  for (int d = 1;; d++) {
    int len = 0;
    for (int i = 0; i < m; i++) len += (d + (1 << i) - 1) >> i;
    if (len > n) return d - 1;
  }
}

static void show(int b)
{
  printf("  g%d = ", b);
  for (int i = 0; i < m; i++) putchar('0' + (int)(G[0] >> (b * m + i) & 1));
  putchar('\n');
}

int main(int argc, char **argv)
{
  int seen[MAXN + 1] = {0}, bestd = 0, best = 0;

  if (argc < 3) {
    fprintf(stderr, "qcsearch m trials\n");
    return 1;
  }
  m = atoi(argv[1]);
  int trials = atoi(argv[2]);
  if (m < 3 || m > MAXM || trials < 1) {
    fprintf(stderr, "need 3 <= m <= %d and trials >= 1\n", MAXM);
    return 1;
  }
  n = BLOCKS * m;
  for (int i = 1; i < 1 << 16; i++) ones[i] = ones[i >> 1] + (i & 1);
  printf("[%d,%d] codes, Griesmer bound d <= %d\n", n, m, griesmer());

  for (int t = 0; t < trials; t++) {
    build(t);
    int d = enumerate();
    seen[d]++;
    if (d > bestd || (d == bestd && A[d] < bestA[d])) {
      bestd = d;
      best = t;
      memcpy(bestA, A, sizeof A);
      printf("trial %d: d = %d, %ld words\n", t, d, A[d]);
      fflush(stdout);
    }
  }

  for (int d = 1; d <= bestd; d++)
    if (seen[d]) printf("d = %2d: %d codes\n", d, seen[d]);
  printf("best is trial %d\n", best);
  build(best);
  for (int b = 1; b < BLOCKS; b++) show(b);
  for (int w = 0; w <= n; w++)
    if (bestA[w]) printf("  A%d = %ld\n", w, bestA[w]);
  return 0;
}
