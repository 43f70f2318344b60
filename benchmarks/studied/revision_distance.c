/* Levenshtein distance between each revision of a document and the one before it.
 * args: 20500 3
 * quick: 1800 3
 * expect: parallel
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const lexicon[] = {
    "the", "party", "shall", "within", "thirty", "days", "of", "notice", "agreement",
    "terminate", "any", "such", "payment", "to", "licensee", "provided", "that", "not",
    "written", "consent", "and", "or", "liability", "under", "this", "section",
};

static size_t pick(uint64_t *rng, size_t bound) {
  uint64_t z = (*rng += 0x9e3779b97f4a7c15u);
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
  return (size_t)((z ^ (z >> 31)) % bound);
}

static size_t append_word(char *text, size_t len, size_t cap, uint64_t *rng) {
  const char *w = lexicon[pick(rng, sizeof lexicon / sizeof *lexicon)];
  while (*w && len < cap) text[len++] = *w++;
  if (len < cap) text[len++] = ' ';
  return len;
}

// An editor's pass: strikes passages, adds words and makes the odd typo.
static char *revise(const char *old, uint64_t *rng) {
  const size_t n = strlen(old), cap = n + n / 4 + 16;
  char *text = malloc(cap + 1);
  if (!text) abort();
  size_t len = 0;
  for (size_t i = 0; i < n && len < cap; ++i) {
    const size_t roll = pick(rng, 200);
    if (roll == 0) {
      i += pick(rng, 20);
    } else if (roll < 3) {
      len = append_word(text, len, cap, rng);
    } else {
      text[len++] = roll == 3 ? (char)('a' + pick(rng, 26)) : old[i];
    }
  }
  text[len] = '\0';
  return text;
}

static size_t min3(size_t a, size_t b, size_t c) {
  const size_t m = a < b ? a : b;
  return m < c ? m : c;
}

static size_t levenshtein(const char *s, const char *t) {
  const size_t ns = strlen(s), nt = strlen(t);
  size_t *prev = malloc((nt + 1) * sizeof *prev);
  size_t *curr = malloc((nt + 1) * sizeof *curr);
  if (!prev || !curr) abort();

  for (size_t j = 0; j <= nt; ++j) prev[j] = j;
  for (size_t i = 0; i < ns; ++i) {
    curr[0] = i + 1;
    for (size_t j = 0; j < nt; ++j)
      curr[j + 1] = min3(prev[j + 1] + 1, curr[j] + 1, prev[j] + (s[i] != t[j]));
    size_t *swap = prev;
    prev = curr;
    curr = swap;
  }

  const size_t distance = prev[nt];
  free(prev);
  free(curr);
  return distance;
}

int main(int argc, char *argv[]) {
  if (argc < 3) {
    fputs("usage: revision_distance LENGTH REVISIONS\n", stderr);
    return EXIT_FAILURE;
  }
  const size_t length = strtoul(argv[1], NULL, 10);
  const size_t revisions = strtoul(argv[2], NULL, 10);
  uint64_t rng = length, checksum = 0;

  char *doc = calloc(length + 1, 1);
  if (!doc) abort();
  for (size_t len = 0; len < length;) len = append_word(doc, len, length, &rng);

  for (size_t r = 1; r <= revisions; ++r) {
    char *next = revise(doc, &rng);
    const size_t d = levenshtein(doc, next);
    printf("r%zu: %zu characters, %zu edits\n", r, strlen(next), d);
    checksum = checksum * 1000003 + d;
    free(doc);
    doc = next;
  }
  printf("checksum %" PRIu64 "\n", checksum);
  free(doc);
  return EXIT_SUCCESS;
}
