// What C has no plain spelling for, once Clang has lowered it, means the same when it is printed.
// RUN: %emit %s -lm 2>&1 | count 0
// RUN: clang -O2 %s -o %t.plain -lm && %t.plain > %t.wanted
// DEFINE: %{run} = %forced SPECC_STATS=%t.json %pair | cmp - %t.wanted && \
// DEFINE:   %counts %t.json operations.c:106 'tasks_committed > 5'
// RUN: %make CC=clang && %{run}
// RUN: %make CC=gcc && %{run}

#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
typedef unsigned long word;
typedef int quad __attribute__((vector_size(16)));

struct odd { unsigned char bytes[3]; };
struct point { float x, y, z; };
struct large { long items[3]; };
struct __attribute__((packed)) fields { int low : 5; unsigned middle : 19; long high : 23; };

APART static struct odd rotate(struct odd given) {
  return (struct odd){{given.bytes[1], given.bytes[2], given.bytes[0] + 200}};
}
APART static struct point scale(struct point p, float by) { return (struct point){p.y * by, p.z, -p.x}; }
APART static struct large shift(struct large given, unsigned char by) {
  given.items[by % 3] += by;
  return given;
}
APART static double add_up(int count, ...) {
  va_list rest;
  double sum = 0;
  va_start(rest, count);
  while (count-- > 0)
    sum += count % 2 ? va_arg(rest, double) : va_arg(rest, int);
  va_end(rest);
  return sum;
}

static word passing(word x) {
  struct odd o = rotate((struct odd){{x, x >> 8, x >> 16}});
  struct point p = scale((struct point){x % 7, x % 11, 0.1f}, 1.5f);
  struct large l = shift((struct large){{1, -2, 3}}, x);
  return o.bytes[0] + 3 * o.bytes[2] + (long)(p.x + 100 * p.y + p.z) + l.items[1] +
         (word)add_up(2, 2.5, (int)(x % 9));
}

static word integers(word x) {
  struct fields f = {x, x >> 3, x >> 20};
  unsigned __int128 wide = (unsigned __int128)x * 0xfedcba9876543210;
  unsigned short half = x, other = x >> 16;
  int product;
  word sum = 0;
  for (unsigned k = 0; k < (unsigned)x % 1000; k++) /* Becomes a formula in 33 bits. */
    sum += k * k;
  f.middle += f.low;
  return sum + f.low + f.middle + f.high + (word)(wide >> 64) + (word)(wide % 1000003) +
         __builtin_mul_overflow((int)x, (int)(x >> 50), &product) + product +
         (x << (x & 63) | x >> (-x & 63)) + (x << 9 | sum >> 55) + __builtin_popcountl(x) +
         __builtin_clz(x | 1) + __builtin_ctzl(x) + __builtin_bswap16(half) +
         (half > other ? half - other : 0) + (half + other > 65535 ? 65535 : half + other) +
         (signed char)x / 3 + (unsigned char)x % 7 + abs((short)x) + ((long)x >> 60) +
         ((int)x < (int)sum) - ((int)x > (int)sum);
}

static word numbers(word x) {
  double d = (double)x / 3e17 - 30, gap = x % 5 ? d : NAN;
  long double extended = x * 0.1L;
  double complex z = (d + I) * (2 - d * I);
  float small = x % 3 ? 1e-42f : -0.0f;
  word bits;
  d = fmod(d, 7) + floor(d) + copysign(sqrt(fabs(d)), -d) + fmin(gap, 2) + creal(z) + cimag(z);
  memcpy(&bits, &d, sizeof bits);
  return bits + (word)extended + isnan(gap) + 2 * !(gap >= 1) + 4 * islessgreater(gap, 0) +
         8 * (fpclassify(small) == FP_SUBNORMAL) + 16 * !!signbit(small) + (unsigned)fabs(d * 1e5);
}

static word structures(word x) {
  static const struct { const char *name; short weight; } table[] = {{"?\?/", 3}, {"\"*/\n", -4}, {0, 0}};
  quad a = {x, x >> 8, 3, -4}, b = (a * a >> 2) + (a < (quad){9, 9, 9, 9});
  word first = x, second = 1, sum = 0;
  for (int length = 1; length < 40; length += 1 + x % 5) {
    word row[length], swapped = first;
    for (int k = 0; k < length; k++)
      row[k] = first + k;
    sum += row[x % length];
    first = second, second = swapped;
  }
  switch (x % 7) {
  case 0: sum += 5; /* fall through */
  case 3: sum *= 3; break;
  case 4: goto done;
  default: sum ^= table[x % 2].name[1] * table[x % 3].weight;
  }
  sum += b[x % 4] + b[1];
done:
  return sum + first;
}

int main(void) {
  static atomic_long rare;
  for (word i = 1; i <= 400; i++) {
    word x = i * 0x9e3779b97f4a7c15, seen = 0;
    if (i % 150 == 0) {
      long expected = 0;
      __asm__("lea 3(%1,%1), %0" : "=r"(seen) : "r"(i));
      seen += atomic_compare_exchange_strong(&rare, &expected, 7);
      seen += atomic_fetch_add(&rare, 2);
    }
    printf("%lx %lx %lx %lx %lx\n", passing(x), integers(x), numbers(x), structures(x), seen);
  }
  return 0;
}
