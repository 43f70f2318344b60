/* Floyd-Steinberg halftoning of a grey poster into a packed 1-bit raster for a plotter.
 * args: 16000 18000
 * quick: 1600 1800
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A diagonal gradient with rings and a little grain. */
static void draw_poster(uint8_t *grey, int width, int height)
{
    for (int y = 0; y < height; y++) {
        int base = 128 * y / height;
        for (int x = 0; x < width; x++) {
            int dx = x - width / 2, dy = y - height / 2;
            int ring = ((dx * dx + dy * dy) >> 12) & 127;
            grey[(size_t)y * width + x] = (uint8_t)(base + ring - (ring >> 3) + ((x ^ y) & 7));
        }
    }
}

/* A set bit is a dot of ink; the leftmost pixel is the high bit. */
static int halftone(const uint8_t *grey, int width, int height, uint8_t *bits, size_t pitch)
{
    /* errors in sixteenths, with a spare cell at each end */
    int *this_err = calloc(width + 2, sizeof(int));
    int *next_err = calloc(width + 2, sizeof(int));
    if (!this_err || !next_err) {
        free(this_err);
        free(next_err);
        return -1;
    }

    for (int y = 0; y < height; y++) {
        const uint8_t *in = grey + (size_t)y * width;
        uint8_t *out = bits + y * pitch;

        memset(next_err, 0, (width + 2) * sizeof(int));
        for (int x = 0; x < width; x++) {
            int level = in[x] + this_err[x + 1] / 16;
            int err;
            if (level < 128) {
                out[x >> 3] |= 0x80 >> (x & 7);
                err = level;
            } else {
                err = level - 255;
            }
            this_err[x + 2] += 7 * err;
            next_err[x] += 3 * err;
            next_err[x + 1] += 5 * err;
            next_err[x + 2] += err;
        }

        int *tmp = this_err;
        this_err = next_err;
        next_err = tmp;
    }
    free(this_err);
    free(next_err);
    return 0;
}

int main(int argc, char **argv)
{
    int width = argc == 3 ? atoi(argv[1]) : 0;
    int height = argc == 3 ? atoi(argv[2]) : 0;
    if (width < 1 || height < 1 || width > 60000 || height > 60000) {
        fprintf(stderr, "usage: %s width height (1..60000)\n", argv[0]);
        return 1;
    }

    size_t pitch = (width + 7) / 8;
    uint8_t *grey = malloc((size_t)width * height);
    uint8_t *bits = calloc(height, pitch);
    if (!grey || !bits) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }

    draw_poster(grey, width, height);
    if (halftone(grey, width, height, bits, pitch) != 0) {
        fprintf(stderr, "out of memory\n");
        return 1;
    }

    static const uint8_t nibble_dots[16] = { 0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4 };
    unsigned long dots = 0;
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < pitch * height; i++) {
        dots += nibble_dots[bits[i] >> 4] + nibble_dots[bits[i] & 15];
        hash = (hash ^ bits[i]) * 16777619u;
    }
    printf("%dx%d, %lu dots (%.2f%% ink), checksum %08x\n", width, height, dots,
           100.0 * dots / ((double)width * height), (unsigned)hash);

    free(bits);
    free(grey);
    return 0;
}
