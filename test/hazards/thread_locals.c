/*
 * Threads have come and gone. The first thread's variables then carry values between iterations,
 * by name and through a pointer from before the loop, and a later thread still has its own.
 * flags: -pthread
 */
#include <pthread.h>
#include <stdio.h>

static _Thread_local unsigned key = 5, table[3000], calls;

static void *change(void *name) {
  printf("%s: %u %u %u\n", (char *)name, key, table[2999], calls);
  key = table[2999] = calls = 99;
  return NULL;
}

static void run(char *name) {
  pthread_t other;
  pthread_create(&other, NULL, change, name);
  pthread_join(other, NULL);
}

int main(int argc, char **argv) {
  run("before");
  unsigned *alias = argc > 5 ? &calls : &key;
  for (int k = 0; k < 3000; k++)
    table[k] = k * k + argc;
  for (int i = 0; i < 400; i++) { /* hot */
    unsigned v = key + i;
    for (int k = 0; k < 3000; k++)
      v = v * 33 + table[v % 3000];
    calls++;
    if (i % 97 == 96)
      *alias = v;
    printf("%d %u\n", i, v);
  }
  run("after");
  change("first");
  return 0;
}
