// A sweep asks the kernel whether its memory has a second address only if the program can give it
// one. Each way to do so must be noticed, and a private mapping must still run in place.
// DEFINE: %{way} =
// DEFINE: %{run} = specc -D%{way} %s -o %t && clang -O2 -D%{way} %s -o %t.plain && \
// DEFINE:   %t.plain > %t.wanted && \
// DEFINE:   env SPECC_POLICY=eager SPECC_SLAVES=2 SPECC_STATS=%t.json %t | cmp - %t.wanted
// REDEFINE: %{way} = PRIVATE
// RUN: %{run} && grep '"iterations_in_place": [1-9]' %t.json
// REDEFINE: %{way} = VARIABLE_FLAGS
// RUN: %{run} && not grep '"iterations_in_place": [1-9]' %t.json
// REDEFINE: %{way} = POINTER
// RUN: %{run} && not grep '"iterations_in_place": [1-9]' %t.json
// REDEFINE: %{way} = SYSTEM_CALL
// RUN: %{run} && not grep '"iterations_in_place": [1-9]' %t.json
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { COUNT = 2048, SIZE = COUNT * sizeof(long), BOTH = PROT_READ | PROT_WRITE };

static unsigned long *view(int file) {
#if defined PRIVATE
  return mmap(NULL, SIZE, BOTH, MAP_PRIVATE, file, 0);
#elif defined VARIABLE_FLAGS
  return mmap(NULL, SIZE, BOTH, file >= 0 ? MAP_SHARED : MAP_PRIVATE, file, 0);
#elif defined POINTER
  __typeof__(mmap) *volatile map = mmap;
  return map(NULL, SIZE, BOTH, MAP_SHARED, file, 0);
#else
  return (unsigned long *)syscall(SYS_mmap, NULL, SIZE, BOTH, MAP_SHARED, file, 0);
#endif
}

int main(void) {
  int file = memfd_create("chain", 0);
  if (ftruncate(file, SIZE) != 0)
    return 1;
  unsigned long *writer = view(file), *reader = view(file);
  for (int i = 1; i < COUNT; i++) {
    unsigned long value = reader[i - 1];
    for (int round = 0; round < 3000; round++)
      value = value * 6364136223846793005ul + (value >> 40) + i;
    writer[i] = value;
  }
  printf("%lu\n", writer[COUNT - 1]);
}
