/* Each dialect builds, and slaves run a loop that uses what it added.
RUN: line=$(grep -n 'under test \*' %s | cut -d: -f1) && for std in c89 gnu89 c99 gnu99 c11 gnu17 c23 gnu23; do \
RUN:   clang -O2 -std=$std %s -o %t.plain && specc -std=$std %s -o %t && \
RUN:   %forced SPECC_STATS=%t.json %t | cmp - <(%t.plain) && \
RUN:   %counts %t.json .c:$line 'tasks_committed > 5' || exit 1; done
*/
#include <stdio.h>

int main(void) {
  long total = 0;
  int i, k;
#if __STDC_VERSION__ >= 199901L
  double _Complex turn = 0.5;
  int lengths[total + 3];
  lengths[2] = 5;
#endif
#if __STDC_VERSION__ >= 201112L
  _Alignas(32) struct { union { int whole; char part; }; } anonymous = {{7}};
#endif
#if __STDC_VERSION__ >= 202311L
  constexpr int scale = 1'000;
  unsigned _BitInt(70) wide = 0b11;
  enum small : unsigned char { one = 1 } kind = one;
  typeof(nullptr) nothing = nullptr;
  auto flag = true;
#endif
  for (i = 0; i < 300; i++) { /* under test */
    unsigned long x = i;
    for (k = 0; k < 500 + i; k++)
      x = (x ^ x >> 13) * 2654435761u;
#if __STDC_VERSION__ >= 199901L
    x += (int[]){[1] = 4}[i % 2] + lengths[2] + sizeof lengths + (long)(turn * turn * i);
#endif
#if __STDC_VERSION__ >= 201112L
    _Static_assert(sizeof anonymous == sizeof(int), "one member");
    x += _Generic(anonymous.whole, int: anonymous.part, default: 0);
#endif
#if __STDC_VERSION__ >= 202311L
    [[maybe_unused]] int empty[2] = {};
    x += (unsigned long)((wide << 66 | i) % scale) + kind + (nothing == nullptr) + flag;
#endif
#ifndef __STRICT_ANSI__
    switch (i) {
    case 10 ... 20:
      x += ({ typeof(i) twice = 2 * i; twice; }) ?: 1;
    }
#endif
    total += x % 1000;
  }
  printf("%ld\n", total);
  return 0;
}
