# shellcheck shell=bash disable=SC2154
# Names that the link binds to other code than they suggest.

# A loop draws from a shared library's rand, not from the C library's.
case_library_defines_rand() {
  write_main 'for (int i = 0; i < 400; i++) {
    unsigned x = rand();
    for (int k = 0; k < 20000; k++)
      x = x * x + out[i];
    printf("%u\n", x);
  }'
  echo 'int rand(void) { static int state; return state += 7; }' >dice.c
  "$reference" -shared -fPIC dice.c -o libdice.so
  build m.c -o prog -L. -ldice
  LD_LIBRARY_PATH=. run_in_parallel ./prog
}

# Writes m.c with a second loop, whose iterations each evaluate an expression.
write_caller() {
  write_main "for (int i = 0; i < 400; i++) {
    unsigned x = $1;
    for (int k = 0; k < 20000; k++)
      x = x * x + out[i] + k % 3 * x;
    out[i] = x;
  }
  printf(\"%u %u %d\\n\", out[200], out[399], calls);" "#include <math.h>
extern int calls;
${2:-}"
}

case_archive_defines_rand() {
  write_caller 'rand()'
  echo 'int calls; int rand(void) { return calls += 7; }' >dice.c
  "$reference" -c dice.c
  ar rc libdice.a dice.o
  build m.c libdice.a -o prog
  run_in_parallel ./prog
}

# The linker's option and its script each give rand the address of another function.
case_assigned_rand() {
  write_caller 'rand()' 'int calls; int dice(void) { return calls += 7; }'
  build -c m.c
  build m.o -Wl,--defsym=rand=dice -o prog
  run_in_parallel ./prog
  echo 'rand = dice;' >names.ld
  build -no-pie m.o names.ld -o prog
  run_in_parallel ./prog
}

# The optimizer makes the call of puts.
case_wrapped_puts() {
  write_caller '(printf("line\n"), i)' 'int calls; int __wrap_puts(const char *s) { return ++calls; }'
  build m.c -Wl,--wrap=puts -o prog
  run_in_parallel ./prog
}

# The wrapper counts the program's calls, and must not see the runtime's.
case_wrapped_malloc() {
  write_caller '(kept[i] = malloc(i + 1)) != 0' 'void *kept[400];'
  echo 'int calls; void *__real_malloc(long);
void *__wrap_malloc(long size) { calls++; return __real_malloc(size); }' >count.c
  echo '--wrap malloc' >options
  build m.c count.c -Wl,@options -o prog
  run_in_parallel ./prog
}

# A wrapper comes between two of the program's own files, but not within one.
case_wrapped_own_function() {
  write_caller 'value(i) + twice(i)' 'int value(int), twice(int);'
  echo '__attribute__((noinline)) int value(int x) { return x; }
int twice(int x) { return 2 * value(x); }' >value.c
  echo 'int calls, __real_value(int); int __wrap_value(int x) { return __real_value(x) + calls++; }' >mock.c
  build m.c value.c mock.c -Wl,--wrap=value -o prog
  run_in_parallel ./prog
  echo 'int calls; int other(int x) { return calls++; }' >other.c
  build m.c value.c other.c -Wl,--defsym,twice=other -o prog
  run_in_parallel ./prog
}

# The first has an effect that libm's has not. The code generator calls the second of its own accord.
case_library_defines_maths() {
  write_caller 'FUNCTION(i + 0.5)'
  echo 'int calls; double FUNCTION(double x) { return x + calls++; }' >maths.c
  "$reference" -DFUNCTION=acosh -shared -fPIC maths.c -o libmaths.so
  build -DFUNCTION=acosh m.c ./libmaths.so -o prog
  run_in_parallel ./prog
  "$reference" -DFUNCTION=floor -shared -fPIC maths.c -o libmaths.so
  build_sequentially floor -DFUNCTION=floor m.c ./libmaths.so -o prog
  run_forced ./prog
}

# The runtime itself would get this one.
case_library_defines_malloc() {
  write_caller '(kept[i] = malloc(i + 1)) != 0' 'void *kept[400];'
  echo 'int calls; void *__libc_malloc(long);
void *malloc(unsigned long size) { calls++; return __libc_malloc(size); }' >count.c
  "$reference" -shared -fPIC count.c -o libcount.so
  build m.c ./libcount.so -o prog
  run_forced ./prog
}

# None of these is a replacement: a stub's address, a static part of the C library, and a static C++
# library's own names.
case_names_that_stay() {
  write_main 'pthread_atfork(0, 0, 0); compare = strcmp;' '#include <pthread.h>
#include <string.h>
int (*volatile compare)(const char *, const char *);'
  echo 'extern "C" void __cxa_pure_virtual(); auto keep = __cxa_pure_virtual;' >pure.cpp
  build -fno-pic -no-pie m.c pure.cpp -l:libstdc++.a -o prog
  run_in_parallel ./prog
}

case_other_allocator() {
  cat >heap.c <<'END'
#include <string.h>
#include <sys/mman.h>
void *malloc(size_t size) {
  size_t *block = mmap(0, size + 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *block = size;
  return block + 2;
}
void free(void *block) { if (block) munmap((size_t *)block - 2, ((size_t *)block)[-2] + 16); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) {
  size_t kept = old ? ((size_t *)old)[-2] : 0;
  void *block = memcpy(malloc(size), old, kept < size ? kept : size);
  free(old);
  return block;
}
END
  cat >m.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  unsigned *table = calloc(400, sizeof *table);
  for (int i = 0; i < 400; i++)
    table[i] = i * i;
  for (int i = 0; i < 400; i++) {
    unsigned v = i;
    for (int k = 0; k < 9000; k++)
      v = v * 33 + table[v % 400];
    printf("%u\n", v);
  }
  free(table);
  return 0;
}
END
  "$reference" -shared -fPIC -fno-builtin heap.c -o libheap.so
  build m.c ./libheap.so -o prog
  run_in_parallel ./prog
  build m.c -o alone
  LD_PRELOAD=./libheap.so run_forced ./alone
}
