/*
 * A loop runs in a coroutine whose stack is an array in main's frame. Relies on
 * the frames of main's callees, which lie below that array, staying intact.
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <ucontext.h>

#define N 1000

static ucontext_t caller, coroutine;
static unsigned out[N];

static void produce(void) {
  for (int i = 0; i < N; i++) { /* hot */
    unsigned x = i;
    for (int k = 0; k < 60000; k++)
      x = (x ^ (x >> 9)) * 747796405u + 3;
    out[i] = x;
    if (i % 250 == 0)
      printf("produced %d\n", i);
  }
}

__attribute__((noinline)) static unsigned consume(char *stack, size_t size) {
  volatile unsigned weights[4] = {3, 5, 7, 11};
  getcontext(&coroutine);
  coroutine.uc_stack.ss_sp = stack;
  coroutine.uc_stack.ss_size = size;
  coroutine.uc_link = &caller;
  makecontext(&coroutine, produce, 0);
  swapcontext(&caller, &coroutine);
  unsigned total = 0;
  for (int i = 0; i < N; i++)
    total += out[i] * weights[i % 4];
  return total;
}

int main(void) {
  char stack[256 * 1024];
  printf("total %u\n", consume(stack, sizeof stack));
  return 0;
}
