// Each loop reaches one array through a pointer into another. C forbids that, so the proofs do not
// allow for it.
// RUN: specc --verify %s -o %t
// RUN: %forced %t 0 0 && env SPECC_POLICY=eager SPECC_SLAVES=2 %t 0 0
// RUN: %forced %t 1 0 2> %t.err; test $? = 70 && FileCheck %s --check-prefix=READ < %t.err
// RUN: %forced %t 0 1 2> %t.err; test $? = 70 && FileCheck %s --check-prefix=OWN < %t.err
// RUN: env SPECC_POLICY=eager SPECC_SLAVES=2 %t 1 0 2> %t.err; test $? = 70 && \
// RUN:   FileCheck %s --check-prefix=PLACE < %t.err
#include <stdio.h>
#include <stdlib.h>

#define N 256

unsigned long source[N], target[N];

static unsigned long churn(unsigned long v) {
  for (int k = 0; k < 3000; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

/* Through text, where no analysis can follow an address. */
static long hide(long value) {
  char digits[32];
  for (int bit = 0; bit < 16; bit++)
    digits[bit] = "0123456789abcdef"[value >> (60 - 4 * bit) & 15];
  digits[16] = 0;
  return strtoul(digits, NULL, 16);
}

int main(int argc, char **argv) {
  long gap = atoi(argv[1]) ? hide((long)target - (long)source) / 8 : 0;
  // READ: false proof in the loop at {{.*}}false-proofs.c:[[@LINE+8]]: {{.*}} read-only is written
  // READ-NEXT: address: 0x
  // READ-NEXT: the read of 'source' at {{.*}}false-proofs.c:[[@LINE+7]]
  // READ-NEXT: the write to 'target' at {{.*}}false-proofs.c:[[@LINE+7]]
  // PLACE: false proof in the loop at {{.*}}false-proofs.c:[[@LINE+4]]: {{.*}} share memory
  // PLACE-NEXT: address: 0x
  // PLACE-NEXT: the write to {{.*}}false-proofs.c:[[@LINE+4]]
  // PLACE-NEXT: the read of {{.*}}false-proofs.c:[[@LINE+2]]
  for (int i = 1; i < N; i++) {
    unsigned long v = churn(source[gap + i - 1]);
    target[i] = v;
  }

  // OWN: false proof in the loop at {{.*}}false-proofs.c:[[@LINE+4]]: {{.*}} own is shared
  // OWN-NEXT: address: 0x
  // OWN-NEXT: the write to 'scratch' at {{.*}}false-proofs.c:[[@LINE+6]]
  long stray = atoi(argv[2]) ? hide((long)source) : 0;
  for (int i = 0; i < N; i++) {
    long scratch[8] = {0}, at = 0;
    for (int bit = 0; stray && bit < 64; bit++)
      at += churn((stray - (long)scratch) >> bit & 1) == churn(1) ? 1ul << bit : 0;
    scratch[at / 8] = i;
    target[i] = churn(scratch[target[i] % 8]);
  }
  printf("%lu\n", target[N - 1]);
  return 0;
}
