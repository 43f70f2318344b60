/* Lossless audio compression: per-block fixed predictor and Rice coding into one bit stream.
 * args: 100000000 4096
 * quick: 600000 4096
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_BLOCK 8192
#define MAX_ORDER 3
#define MAX_RICE 15

typedef struct {
    uint8_t *data; /* starts out zeroed */
    size_t bitpos;
} BitWriter;

static void put_bits(BitWriter *bw, uint32_t value, int count)
{
    while (count > 0) {
        int room = 8 - (int)(bw->bitpos & 7);
        int take = count < room ? count : room;
        uint32_t part = (value >> (count - take)) & ((1u << take) - 1);
        bw->data[bw->bitpos >> 3] |= (uint8_t)(part << (room - take));
        bw->bitpos += take;
        count -= take;
    }
}

static void synthesize(int16_t *pcm, size_t n)
{
    uint32_t noise = 1, phase = 0;
    for (size_t i = 0; i < n; i++) {
        uint32_t note = (uint32_t)(i / 11025);
        phase += 4000000u + (note * 7 % 24) * 2500000u;
        noise = noise * 1664525u + 1013904223u;
        int t = (int)(phase >> 16) - 32768;
        int wave = t * (32768 - abs(t)) / 16384;
        pcm[i] = (int16_t)(wave + (int)(noise >> (23 + note % 8)));
    }
}

static int predict(const int16_t *s, int order)
{
    switch (order) {
    case 1: return s[-1];
    case 2: return 2 * s[-1] - s[-2];
    case 3: return 3 * s[-1] - 3 * s[-2] + s[-3];
    default: return 0;
    }
}

/* Returns the predictor order that it chose. */
static int encode_block(BitWriter *bw, const int16_t *s, int len)
{
    uint32_t folded[MAX_BLOCK];
    int order = 0, k = 0;

    long least = -1;
    for (int o = 0; o <= MAX_ORDER; o++) {
        long sum = 0;
        for (int i = MAX_ORDER; i < len; i++)
            sum += abs(s[i] - predict(s + i, o));
        if (least < 0 || sum < least) {
            least = sum;
            order = o;
        }
    }

    for (int i = order; i < len; i++) {
        int r = s[i] - predict(s + i, order);
        folded[i] = r >= 0 ? 2 * r : -2 * r - 1;
    }

    least = -1;
    for (int p = 0; p <= MAX_RICE; p++) {
        long bits = 0;
        for (int i = order; i < len; i++)
            bits += (folded[i] >> p) + 1 + p;
        if (least < 0 || bits < least) {
            least = bits;
            k = p;
        }
    }

    put_bits(bw, order, 2);
    put_bits(bw, k, 4);
    for (int i = 0; i < order; i++)
        put_bits(bw, (uint16_t)s[i], 16);
    for (int i = order; i < len; i++) {
        bw->bitpos += folded[i] >> k; /* unary zeros */
        put_bits(bw, 1, 1);
        put_bits(bw, folded[i], k);
    }
    return order;
}

int main(int argc, char **argv)
{
    if (argc != 3 || atol(argv[1]) < 1 || atoi(argv[2]) < 16 || atoi(argv[2]) > MAX_BLOCK) {
        fprintf(stderr, "usage: %s samples block_size (16..%d)\n", argv[0], MAX_BLOCK);
        return 1;
    }
    size_t n = (size_t)atol(argv[1]), block = (size_t)atoi(argv[2]);

    int16_t *pcm = malloc(n * sizeof *pcm);
    BitWriter bw = { calloc(n + 16, 4), 0 };
    if (!pcm || !bw.data) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }
    synthesize(pcm, n);

    int used[MAX_ORDER + 1] = { 0 };
    for (size_t at = 0; at < n; at += block) {
        int len = (int)(n - at < block ? n - at : block);
        used[encode_block(&bw, pcm + at, len)]++;
    }

    size_t bytes = (bw.bitpos + 7) / 8;
    uint32_t checksum = 0;
    for (size_t i = 0; i < bytes; i++)
        checksum = checksum * 31 + bw.data[i];
    printf("%zu samples -> %zu bytes (%.3f bits/sample)\n", n, bytes, (double)bw.bitpos / n);
    printf("orders %d/%d/%d/%d, checksum %08x\n", used[0], used[1], used[2], used[3], (unsigned)checksum);

    free(bw.data);
    free(pcm);
    return 0;
}
