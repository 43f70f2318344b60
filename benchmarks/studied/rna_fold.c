/* Secondary structure of an RNA strand by weighted Nussinov base-pair maximization.
 * args: 2000 5
 * quick: 550 5
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LEN 4000
#define MIN_LOOP 3

static char seq[MAX_LEN + 1];
static char structure[MAX_LEN + 1];
static short score[MAX_LEN][MAX_LEN];

static int max(int a, int b) { return a > b ? a : b; }

// Strength of a pair, 0 when the bases do not pair.
static int bond(char a, char b) {
  if ((a == 'G' && b == 'C') || (a == 'C' && b == 'G')) return 3;
  if ((a == 'A' && b == 'U') || (a == 'U' && b == 'A')) return 2;
  if ((a == 'G' && b == 'U') || (a == 'U' && b == 'G')) return 1;
  return 0;
}

static void fold(int n) {
  for (int span = MIN_LOOP + 1; span < n; span++) {
    for (int i = 0; i + span < n; i++) {
      const int j = i + span;
      int best = score[i + 1][j - 1] + bond(seq[i], seq[j]);
      for (int k = i; k < j; k++) best = max(best, score[i][k] + score[k + 1][j]);
      score[i][j] = (short)best;
    }
  }
}

// Writes the brackets for seq[i..j] and returns the number of pairs.
static int traceback(int i, int j) {
  if (j - i <= MIN_LOOP || score[i][j] == 0) return 0;

  const int b = bond(seq[i], seq[j]);
  if (b && score[i][j] == score[i + 1][j - 1] + b) {
    structure[i] = '(';
    structure[j] = ')';
    return 1 + traceback(i + 1, j - 1);
  }
  for (int k = i; k < j; k++)
    if (score[i][j] == score[i][k] + score[k + 1][j]) return traceback(i, k) + traceback(k + 1, j);
  return 0;
}

int main(int argc, char *argv[]) {
  const int n = argc > 1 ? atoi(argv[1]) : 0;
  unsigned long long x = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
  if (n < 1 || n > MAX_LEN) {
    fprintf(stderr, "usage: rna_fold LENGTH [SEED], with LENGTH up to %d\n", MAX_LEN);
    return EXIT_FAILURE;
  }

  for (int i = 0; i < n; i++) {
    x = x * 2862933555777941757ULL + 3037000493ULL;
    seq[i] = "ACGU"[x >> 62];
  }
  memset(structure, '.', n);

  fold(n);
  const int pairs = traceback(0, n - 1);

  unsigned checksum = 0;
  for (const char *p = structure; *p; p++) checksum = checksum * 37 + (unsigned char)*p;
  printf("%.70s\n%.70s\n", seq, structure);
  printf("score %d with %d pairs, checksum %08x\n", score[0][n - 1], pairs, checksum);
  return EXIT_SUCCESS;
}
