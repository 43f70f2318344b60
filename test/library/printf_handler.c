/*
 * The program gives %x a meaning of its own, which only its own process knows.
 */
#include <printf.h>
#include <stdio.h>

#define N 200

static unsigned out[N];

static int print_parity(FILE *stream, const struct printf_info *info, const void *const *values) {
  return fprintf(stream, "%s", *(const unsigned *)values[0] % 2 ? "odd" : "even");
}

static int takes_int(const struct printf_info *info, size_t count, int *types, int *sizes) {
  if (count > 0)
    types[0] = PA_INT;
  return 1;
}

static inline unsigned churn(unsigned v) {
  for (int k = 0; k < 1500; k++)
    v = (v ^ v >> 14) * 2246822519u + 1;
  return v;
}

int main(void) {
  register_printf_specifier('x', print_parity, takes_int);
  for (int i = 0; i < N; i++) /* hot */
    out[i] = churn(i);
  for (int i = 0; i < N; i++)
    printf("%d %x\n", i, churn(out[i]));
  return 0;
}
