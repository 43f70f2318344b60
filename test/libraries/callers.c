/* Each loop calls library.c. Its line names it for the statistics. */
#include "library.h"

#include <stdio.h>
#include <stdlib.h>

#define N 300

static double scale = 1;

/* It has a hook of its own, and now and then changes what the loop reads. */
static double curve(double x, void *context) {
  int terms = *(int *)context;
  double y = 1;
  for (int k = 0; k < terms; k++)
    y = y * x + k;
  if (terms == 7 && x == 0.5)
    scale *= 1.5;
  return y;
}

static void computes(void) {
  static struct workspace scratch;
  double total = 0;
  for (int i = 0; i < N; i++) { // @callback
    int terms = i % 61;
    double before = scale;
    total += before * integrate(curve, &terms, &scratch);
  }
  printf("%a %a %a\n", total, scale, scratch.values[3]);

  static unsigned char source[N + 999], packed[N][1000];
  for (int k = 0; k < N + 999; k++)
    source[k] = k * k / 7;
  for (int i = 0; i < N; i++) // @neighbours
    printf("%La\n", pack(packed[i], source + i, 997 - i % 5));
  fwrite(packed, 1, sizeof packed, stdout);

  static unsigned last;
  for (int i = 0; i < N; i++) { // @silent
    unsigned v = churn(i);
    if (v % 3 == 0)
      store(&last, v % 2);
    if (i % 16 == 15)
      printf("%u\n", last);
  }
}

static void hides(void) {
  for (int i = 0; i < N; i++) // @state
    printf("%u\n", keyed(i, i % 53 == 52));
  for (int i = 0; i < N; i++) // @output
    printf("%d %u\n", i, logged(i, i % 40 == 39 ? 1 + i / 40 % 4 : 0));

  static unsigned values[N];
  FILE *file = tmpfile();
  fputs("rows\n", file);
  for (int i = 0; i < N; i++) // @inline
    row(file, i + successor(&values[i]));
  rewind(file);
  for (int letter; (letter = getc(file)) != EOF;)
    putchar(letter);
}

/* A task that starts too early finds a null pointer, or a limit that it never reaches. */
static void crashes(void) {
  static unsigned value = 5, *places[N + 1];
  static int limits[N + 1];
  for (int i = 0; i < N; i++) {
    places[i] = i % 50 == 49 ? NULL : &value;
    limits[i] = i % 50 == 24 ? -1 : 8;
  }
  for (int i = 0; i < N; i++) { // @stale
    printf("%u\n", follow(&places[i], &limits[i]));
    if (i % 25 == 23) {
      places[i + 1] = &value;
      limits[i + 1] = 2 * i;
    }
  }
}

static jmp_buf landing;
static int next;

__attribute__((noinline)) static void escapes(void) {
  for (int i = next; i < N; i++) { // @escapes
    unsigned v = misbehave(i, i % 23 == 22 ? 1 + i / 23 % 3 : 0, landing);
    printf("%d %a\n", i, v / 7.0);
    if (v == 0)
      exit(0);
  }
}

int main(void) {
  computes();
  hides();
  crashes();
  if (setjmp(landing))
    next += 69;
  escapes();
  return 0;
}
