/*
 * Asks pthread_getattr_np for the main thread's stack. Relies on its own locals
 * lying within the bounds that it is told.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

#define N 1000

static const char *place_of(const void *object) {
  pthread_attr_t attributes;
  void *low;
  size_t size;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return "unknown";
  pthread_attr_getstack(&attributes, &low, &size);
  pthread_attr_destroy(&attributes);
  return (uintptr_t)object - (uintptr_t)low < size ? "on the stack" : "elsewhere";
}

int main(void) {
  static unsigned key = 17;
  unsigned out[N];
  for (int i = 0; i < N; i++) { /* hot */
    unsigned x = i;
    for (int k = 0; k < 40000; k++)
      x += ((x << 4) + key) ^ ((x >> 5) + k);
    out[i] = x;
  }
  printf("out ends in %u and is %s\n", out[N - 1], place_of(out));
  printf("key is %s\n", place_of(&key));
  return 0;
}
