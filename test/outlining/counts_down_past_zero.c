/*
 * Each loop ends only after its unsigned counter has wrapped around.
 */
#include <stddef.h>
#include <stdio.h>

#define N 1200

static unsigned out[N];

static unsigned churn(unsigned x) {
  for (int k = 0; k < 4000; k++)
    x = (x ^ (x >> 13)) * 2654435761u + k;
  return x;
}

int main(void) {
  for (size_t at = N - 1; at < N; at--) /* hot */
    out[at] = churn(at);
  for (unsigned at = N - 1; at < N; at -= 2) /* hot */
    out[at] = churn(out[at]);
  for (unsigned char at = 200; at != 100; at++) /* hot */
    out[at] = churn(out[at]);
  for (unsigned at = N / 2; at != -1; at--) /* hot */
    out[at] = churn(out[at]);
  for (int at = 0; at < N; at += 37)
    printf("%u\n", out[at]);
  return 0;
}
