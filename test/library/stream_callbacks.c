/*
 * Output that runs the program's own code or writes its memory: a stream with callbacks, flushed
 * by name and by fflush(NULL), and streams over memory.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>

#define N 150

static unsigned long received, out[N];

static ssize_t receive(void *cookie, const char *text, size_t size) {
  received += size + text[0];
  return size;
}

static inline unsigned long churn(unsigned long v, long rounds) {
  for (long k = 0; k < rounds; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

__attribute__((noinline)) static void produce(FILE *to, long rounds) {
  fprintf(to, "%lx\n", churn(1, rounds));
  fflush(to);
}

__attribute__((noinline)) static unsigned long digest(long rounds) {
  return churn(received, rounds);
}

__attribute__((noinline)) static unsigned long both(FILE *to, long rounds) {
  produce(to, rounds);
  return digest(rounds);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++) /* hot */
    printf("%lx\n", churn(i, 1500));

  FILE *counted = fopencookie(NULL, "w", (cookie_io_functions_t){.write = receive});
  printf("stages: %lx\n", both(counted, 3000000 + argc));

  fputs("pending", counted);
  for (int i = 0; i < N; i++) {
    if (i == 70)
      fflush(NULL);
    out[i] = churn(received, 1500);
  }
  printf("flush of all: %lx %lx %lx\n", out[69], out[70], out[N - 1]);

  char *text = NULL;
  size_t size = 0;
  FILE *growing = open_memstream(&text, &size);
  for (int i = 0; i < N; i++) {
    fprintf(growing, "%lu ", churn(size, 1500) % 1000);
    fflush(growing);
  }
  FILE *back = fmemopen(text, size, "r");
  for (int i = 0; i < N; i++)
    if (fscanf(back, "%lu", &out[i]) == 1)
      out[i] = churn(out[i], 1500);
  printf("memory: %zu %lx\n", size, out[N - 1]);
  return 0;
}
