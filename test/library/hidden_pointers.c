/*
 * Each filter is called once with separate arrays, and once in place through a pointer that
 * reaches it by a way that the code does not show. Then each element depends on the one before.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define N 100

#define FILTER(name)                                                                               \
  static unsigned char name##_data[N], name##_other[N];                                            \
  __attribute__((noinline)) static void name(unsigned char *to, const unsigned char *from) {       \
    for (int i = 1; i < N; i++) {                                                                  \
      unsigned v = from[i - 1] + i;                                                                \
      for (int k = 0; k < 1000; k++)                                                               \
        v = (v ^ v >> 14) * 2246822519u + 1;                                                       \
      to[i] = v >> 8 | 1;                                                                          \
    }                                                                                              \
    printf("%s: %d %d\n", #name, to[N / 2], to[N - 1]);                                            \
  }

FILTER(as_text)
FILTER(as_digits)
FILTER(as_real)
FILTER(annotated)
FILTER(by_option)
FILTER(by_format)

struct holder {
  unsigned char *data __attribute__((annotate("buffer")));
};
static struct holder held = {annotated_data};

/* As old programs declare it, which makes it theirs. */
char *optarg;

int main(int argc, char **argv) {
  char text[32];
  void *found = as_text_other;
  sprintf(text, "%p", (void *)as_text_data);
  sscanf(text, "%p", &found);
  as_text(as_text_other, as_text_data);
  as_text(found, as_text_data);

  sprintf(text, "%lu", (unsigned long)as_digits_data);
  as_digits(as_digits_other, as_digits_data);
  as_digits((unsigned char *)strtoul(text, NULL, 10), as_digits_data);

  as_real(as_real_other, as_real_data);
  as_real((unsigned char *)(uintptr_t)((double)(uintptr_t)as_real_data * argc), as_real_data);

  annotated(annotated_other, annotated_data);
  annotated(held.data, annotated_data);

  char *options[] = {argv[0], "-f", (char *)by_option_data, NULL};
  by_option(by_option_other, by_option_data);
  if (getopt(3, options, "f:") == 'f')
    by_option((unsigned char *)optarg, by_option_data);

  char *word = "none", line[N + 1];
  snprintf(line, sizeof line, "%0*d", N, 1);
  snprintf(text, sizeof text, "%%m[0-%d]", argc);
  by_format(by_format_other, by_format_data);
  if (sscanf(line, text, &word) == 1)
    by_format((unsigned char *)word, (unsigned char *)word);

  unsigned sum = 0;
  for (int i = 0; i < N; i++) { /* hot */
    unsigned v = word[i];
    for (int k = 0; k < 1000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    sum += v;
  }
  printf("%u\n", sum);
  return 0;
}
