/*
 * Tokens, wide text, sorting with a context, argument lists and aligned blocks, in checked forms.
 * flags: -D_FORTIFY_SOURCE=3 -D_GNU_SOURCE -lm
 */
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define N 200

static char *labels[N];
static double *rows[N];
static char shared[64];

static int by_weight(const void *left, const void *right, void *weights) {
  return ((int *)weights)[*(const int *)left] - ((int *)weights)[*(const int *)right];
}

__attribute__((noinline)) static int scan(const char *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = vsscanf(text, format, arguments);
  va_end(arguments);
  return count;
}

__attribute__((noinline)) static void label(char **target, const char *format, ...) {
  va_list arguments, again;
  va_start(arguments, format);
  va_copy(again, arguments);
  vsnprintf(shared, sizeof shared, format, arguments);
  if (vasprintf(target, format, again) < 0)
    abort();
  va_end(again);
  va_end(arguments);
}

int main(void) {
  setenv("GREETING", "hello", 1);
  static char words[N * 8];
  for (int i = 0; i < N; i++)
    sprintf(words + strlen(words), "w%d,%s", i, i % 3 ? "" : ",");
  strtok(words, ",");

  for (int i = 1; i < N; i++) { /* under test */
    unsigned v = i;
    for (int k = 0; k < 3000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    printf("%s %u\n", strtok(NULL, ","), v);
  }
  printf("%d\n", !strtok(NULL, ","));

  static int weights[5];
  for (int i = 0; i < N; i++) { /* hot */
    unsigned v = i;
    for (int k = 0; k < 3000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    int order[5] = {0, 1, 2, 3, 4}, first = 0, quotient = 0;
    for (int k = 0; k < 5; k++)
      weights[k] = (v >> 4 * k & 15) * 5 + k;
    qsort_r(order, 5, sizeof *order, by_weight, weights);

    label(&labels[i], "%d;;%s;%.2f", order[0], getenv("GREETING"), v / 7.0);
    char copy[64], padded[12], *place = copy, *rest;
    *(char *)mempcpy(copy, shared, strlen(shared)) = '\0';
    printf("%d", scan(copy, "%i", &first));
    printf(" %d %td", first, stpncpy(padded, copy, 3 + i % 9) - padded);
    for (char *field; (field = strsep(&place, ";"));)
      printf("[%s]", field);
    strncat(strcpy(copy, "a b"), shared, i % 7);
    printf(" %s", strtok_r(copy, " ", &rest));
    printf(" %s %d", strchrnul(rest, ';'), !memccpy(padded, rest, ';', 3));

    wchar_t wide[32];
    wcsncat(wcscpy(wide, L"abc"), L"defghij", i % 8);
    wmemset(wide, towupper(wide[1]), i % 3);
    printf(" %ls %zu %d", wide, wcscspn(wide, L"e"), wcsrchr(wide, L'g') != NULL);

    rows[i] = aligned_alloc(64, 64 * (1 + i % 3));
    rows[i][0] = remquo(v, 7, &quotient);
    printf(" %d %d\n", quotient & 7, (int)((uintptr_t)rows[i] % 64));
  }
  for (int i = 0; i < N; i++) {
    printf("%s %g\n", labels[i], rows[i][0]);
    free(labels[i]);
    free(rows[i]);
  }
  return 0;
}
