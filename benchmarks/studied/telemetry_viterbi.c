/* Soft-decision Viterbi decoding of a K=15 rate-1/4 convolutional code over a noisy link.
 * args: 62000 110
 * quick: 400 110
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { K = 15, RATE = 4, STATES = 1 << (K - 1), AMPLITUDE = 64 };

static const unsigned polys[RATE] = {046321, 051271, 063667, 070535};

typedef struct {
  uint32_t w[STATES / 32];
} decision_t;

static uint8_t codeword[2 * STATES];  // encoder output for each register value
static uint32_t metric[STATES], next_metric[STATES];
static uint64_t prng = 0x2545f4914f6cdd1d;

static unsigned random_byte(void) {
  prng ^= prng << 13;
  prng ^= prng >> 7;
  prng ^= prng << 17;
  return (unsigned)(prng >> 32) & 0xff;
}

static unsigned parity(unsigned x) {
  for (unsigned shift = 8; shift; shift >>= 1) x ^= x >> shift;
  return x & 1;
}

static uint8_t channel(unsigned bit, int noise) {
  int sum = -510;
  for (int i = 0; i < 4; i++) sum += (int)random_byte();
  const int v = 128 + (bit ? AMPLITUDE : -AMPLITUDE) + sum * noise / 256;
  return (uint8_t)(v < 0 ? 0 : v > 255 ? 255 : v);
}

// Add-compare-select for one received symbol.
static void step(const uint8_t soft[RATE], decision_t *d) {
  uint32_t branch[1 << RATE];
  for (unsigned c = 0; c < 1 << RATE; c++) {
    branch[c] = 0;
    for (unsigned r = 0; r < RATE; r++) branch[c] += (c >> r & 1) ? 255 - soft[r] : soft[r];
  }

  memset(d, 0, sizeof *d);
  for (unsigned s = 0; s < STATES; s++) {
    const uint32_t m0 = metric[s >> 1] + branch[codeword[s]];
    const uint32_t m1 = metric[(s + STATES) >> 1] + branch[codeword[s + STATES]];
    const uint32_t upper = m1 < m0;
    next_metric[s] = upper ? m1 : m0;
    d->w[s / 32] |= upper << (s % 32);
  }
  memcpy(metric, next_metric, sizeof metric);
}

static uint32_t decode(const uint8_t *soft, size_t steps, uint8_t *out) {
  decision_t *history = malloc(steps * sizeof *history);
  if (!history) abort();

  for (unsigned s = 0; s < STATES; s++) metric[s] = s ? 100000 : 0;
  for (size_t t = 0; t < steps; t++) step(soft + t * RATE, &history[t]);

  unsigned s = 0;  // the tail bits drive the encoder back to zero
  for (size_t t = steps; t-- > 0;) {
    out[t] = s & 1;
    const unsigned upper = history[t].w[s / 32] >> (s % 32) & 1;
    s = s >> 1 | upper << (K - 2);
  }
  free(history);
  return metric[0];
}

int main(int argc, char *argv[]) {
  if (argc < 3) {
    fputs("usage: telemetry_viterbi BITS NOISE\n", stderr);
    return EXIT_FAILURE;
  }
  const size_t nbits = strtoul(argv[1], NULL, 10), steps = nbits + K - 1;
  const int noise = atoi(argv[2]);

  for (unsigned reg = 0; reg < 2 * STATES; reg++)
    for (unsigned r = 0; r < RATE; r++) codeword[reg] |= parity(reg & polys[r]) << r;

  uint8_t *sent = calloc(steps, 1), *got = malloc(steps), *soft = malloc(steps * RATE);
  if (!sent || !got || !soft) abort();

  size_t flipped = 0;
  unsigned reg = 0;
  for (size_t t = 0; t < steps; t++) {
    if (t < nbits) sent[t] = random_byte() & 1;
    reg = (reg << 1 | sent[t]) & (2 * STATES - 1);
    for (unsigned r = 0; r < RATE; r++) {
      const unsigned bit = codeword[reg] >> r & 1;
      soft[t * RATE + r] = channel(bit, noise);
      flipped += (unsigned)(soft[t * RATE + r] >> 7) != bit;
    }
  }

  const uint32_t cost = decode(soft, steps, got);

  size_t errors = 0;
  uint32_t crc = 0xffffffff;
  for (size_t t = 0; t < nbits; t++) {
    errors += got[t] != sent[t];
    crc = crc >> 1 ^ ((crc ^ got[t]) & 1 ? 0xedb88320 : 0);
  }
  printf("channel errors %zu, residual errors %zu, path metric %lu, checksum %08lx\n", flipped,
         errors, (unsigned long)cost, (unsigned long)~crc & 0xffffffff);

  free(soft);
  free(got);
  free(sent);
  return EXIT_SUCCESS;
}
