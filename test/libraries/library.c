#include "library.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

unsigned churn(unsigned v) {
  for (int k = 0; k < 3000; k++)
    switch (v >> 29) {
    case 0: v += 77777777; break;
    case 1: v ^= v << 7; break;
    case 2: v = v / 3 + k; break;
    case 4: v = ~v * 9; break;
    case 5: v = __builtin_bswap32(v); break;
    default: v = (v ^ v >> 14) * 2246822519u + 1;
    }
  return v;
}

double integrate(double (*function)(double, void *), void *context, struct workspace *scratch) {
  for (scratch->used = 0; scratch->used < 200; scratch->used++)
    scratch->values[scratch->used] = function(scratch->used / 200.0, context) * exp(-scratch->used);
  double sum = 0;
  for (int k = 0; k < scratch->used; k++)
    sum += scratch->values[k];
  return sum;
}

long double pack(unsigned char *target, const unsigned char *source, int size) {
  unsigned *counts = calloc(256, sizeof *counts);
  unsigned char *copy = memcpy(malloc(size), source, size);
  long double mean = 0;
  for (int k = 0; k < size; k++) {
    counts[copy[k]]++;
    mean += source[k] / (long double)size;
  }
  for (int k = 0; k < size; k++)
    target[k] = counts[k % 256] + source[k];
  void *end = target + size;
  long padding = 3;
  __asm__ volatile("rep stosb" : "+D"(end), "+c"(padding) : "a"(size) : "memory");
  free(copy);
  free(counts);
  return mean;
}

void store(unsigned *target, unsigned value) { *target = value; }

unsigned keyed(unsigned seed, int rekeys) {
  static unsigned key = 1;
  unsigned result = churn(seed + key);
  if (rekeys)
    key = result;
  return result;
}

unsigned logged(unsigned seed, int how) {
  static __thread unsigned calls;
  unsigned result = churn(seed);
  long call = SYS_write;
  printf("library: %u\n", result);
  if (how == 1)
    fprintf(stderr, "warning: %u\n", result);
  if (how == 2)
    result += write(STDOUT_FILENO, "written\n", 8);
  if (how == 3)
    __asm__ volatile("syscall" : "+a"(call) : "D"(1), "S"("raw\n"), "d"(4) : "rcx", "r11", "memory");
  if (how == 4)
    result += ++calls + rand();
  return result;
}

void row(FILE *file, unsigned seed) {
  fprintf(file, "%u", churn(seed));
  if (seed % 40 == 39)
    putc_unlocked('\n', file);
}

/* The carry passes to a helper, across an access. */
__asm__(".text\nwith_carry: adc $0, %eax\nret\n"
        ".globl successor\n.type successor, @function\n"
        "successor: stc\nmov (%rdi), %eax\ncall with_carry\nret\n");

unsigned follow(unsigned *const *place, const int *limit) {
  unsigned v = churn(**place);
  for (volatile int k = 0; k != *limit; k += 2)
    v++;
  return v;
}

unsigned misbehave(unsigned seed, int how, jmp_buf landing) {
  if (how == 1)
    longjmp(landing, 1);
  if (how == 2)
    _mm_setcsr(_mm_getcsr() ^ _MM_ROUND_UP);
  if (how == 3) {
    fflush(stdout);
    if (fork() == 0)
      return 0;
    wait(NULL);
  }
  return churn(seed) | 1;
}
