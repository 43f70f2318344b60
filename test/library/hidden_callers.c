/*
 * Functions that the loader or assembly calls, with pointers that no call in the source passes.
 * args: abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijkl
 */
#include <stdio.h>

#define N 90

#define FILTER(name)                                                                               \
  __attribute__((noinline)) static void name(char *to, const char *from) {                         \
    for (int i = 1; i < N; i++) {                                                                  \
      unsigned v = from[i - 1] + i;                                                                \
      for (int k = 0; k < 1000; k++)                                                               \
        v = (v ^ v >> 14) * 2246822519u + 1;                                                       \
      to[i] = 'a' + (v >> 8) % 26;                                                                 \
    }                                                                                              \
    printf("%s: %.*s\n", #name, N - 1, to + 1);                                                    \
  }

FILTER(early)
FILTER(assembled)
FILTER(chosen)

static char input[N], output[N], signal[N];
char samples[N];
char *target = output;

__attribute__((constructor)) static void prepare(int argc, char **argv) {
  early(output, input);
  if (argc > 1)
    early(argv[1], argv[1]);
}

static void in_place(char *data) { chosen(data, data); }
static void (*resolve(void))(char *) { return in_place; }
void refine(char *data) __attribute__((ifunc("resolve")));

int main(void) {
  assembled(target, samples);
  __asm__ volatile("leaq samples(%%rip), %%rax; movq %%rax, target(%%rip)" : : : "rax", "memory");
  assembled(target, samples);

  chosen(output, input);
  refine(signal);

  unsigned sum = 0;
  for (int i = 0; i < N; i++) { /* hot */
    unsigned v = signal[i] + samples[i];
    for (int k = 0; k < 1000; k++)
      v = (v ^ v >> 14) * 2246822519u + 1;
    sum += v;
  }
  printf("%u\n", sum);
  return 0;
}
