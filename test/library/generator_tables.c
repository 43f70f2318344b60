/*
 * The generators' state where a program can reach it: tables from initstate that it copies, the
 * library's own table in another size, and the multiplier that erand48 shares with srand48.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 200

static unsigned long out[N];

static inline unsigned long churn(unsigned long v) {
  for (int k = 0; k < 1500; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

static void draw(const char *name) {
  for (int i = 0; i < N; i++) /* hot */
    out[i] = churn(random());
  printf("%s: %lx %ld\n", name, out[N - 1], random());
}

int main(void) {
  static int table[32], copy[32];
  draw("usual");

  char *usual = initstate(7, (char *)table, sizeof table);
  draw("own table");
  for (int i = 0; i < N; i++) /* hot */
    out[i] = churn(out[i]);
  memcpy(copy, table, sizeof copy);
  setstate((char *)copy);
  printf("copied table: %lx %ld\n", out[3], random());

  setstate(usual);
  draw("usual again");
  initstate(9, usual, 64);
  draw("usual table, but shorter");

  unsigned short parameters[7] = {1, 2, 3, 77, 5, 6, 11};
  double total = 0;
  lcong48(parameters);
  for (int i = 0; i < N; i++) {
    unsigned short state[3] = {i, 1, 2};
    out[i] = churn(erand48(state) * 1e9);
    if (total > 170)
      srand48(total);
    total += out[i] % 100 / 70.0 + drand48();
  }
  printf("multiplier: %.17g\n", total);
  return 0;
}
