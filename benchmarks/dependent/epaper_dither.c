/* Dithers posters to the seven inks of an e-paper billboard with Floyd-Steinberg error diffusion.
 * args: 4800 3200 4
 * quick: 960 640 1
 * expect: parallel
 */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INKS = 7 };

static const int palette[INKS][3] = {
    {12, 12, 16},  {245, 245, 240}, {40, 150, 70},  {40, 60, 190},
    {205, 40, 35}, {245, 225, 50},  {235, 130, 30},
};

struct image {
    int width, height;
    size_t stride; /* samples per row */
    int16_t *rgb;
};

static void draw_poster(struct image *im, int number)
{
    int cx = im->width * (1 + number % 4) / 5, cy = im->height / 3;
    long radius = im->height / 4;
    for (int y = 0; y < im->height; y++) {
        int16_t *p = im->rgb + y * im->stride;
        int sky = 255 * y / im->height;
        for (int x = 0; x < im->width; x++, p += 3) {
            long dx = x - cx, dy = y - cy;
            if (dx * dx + dy * dy < radius * radius) {
                p[0] = 240;
                p[1] = 200 - sky / 2;
                p[2] = 40 + ((x ^ y) & 31);
            } else {
                p[0] = 30 + sky * 3 / 4;
                p[1] = 60 + (((x + y) / 32 + 17 * number) & 127);
                p[2] = 230 - sky / 2;
            }
        }
    }
}

static inline int clamp8(int v)
{
    return v < 0 ? 0 : v > 255 ? 255 : v;
}

static int nearest_ink(const int c[3])
{
    int best = 0, best_dist = INT_MAX;
    for (int i = 0; i < INKS; i++) {
        int dr = c[0] - palette[i][0], dg = c[1] - palette[i][1], db = c[2] - palette[i][2];
        int dist = 3 * dr * dr + 4 * dg * dg + 2 * db * db;
        if (dist < best_dist) {
            best_dist = dist;
            best = i;
        }
    }
    return best;
}

/* The panel takes two pixels per byte, left one in the high nibble. Destroys the image. */
static void dither(struct image *im, uint8_t *frame, size_t pitch)
{
    memset(frame, 0, pitch * im->height);
    for (int y = 0; y < im->height; y++) {
        int16_t *row = im->rgb + y * im->stride;
        int16_t *below = row + im->stride;
        for (int x = 0; x < im->width; x++) {
            int want[3];
            for (int c = 0; c < 3; c++)
                want[c] = clamp8(row[3 * x + c]);
            int ink = nearest_ink(want);
            frame[y * pitch + x / 2] |= ink << (x & 1 ? 0 : 4);

            for (int c = 0; c < 3; c++) {
                int err = want[c] - palette[ink][c];
                if (x + 1 < im->width)
                    row[3 * (x + 1) + c] += err * 7 / 16;
                if (y + 1 < im->height) {
                    if (x > 0)
                        below[3 * (x - 1) + c] += err * 3 / 16;
                    below[3 * x + c] += err * 5 / 16;
                    if (x + 1 < im->width)
                        below[3 * (x + 1) + c] += err / 16;
                }
            }
        }
    }
}

static uint32_t adler32(const uint8_t *buf, size_t len)
{
    uint32_t a = 1, b = 0;
    while (len > 0) {
        size_t chunk = len < 5552 ? len : 5552;
        len -= chunk;
        while (chunk--) {
            a += *buf++;
            b += a;
        }
        a %= 65521;
        b %= 65521;
    }
    return b << 16 | a;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s width height posters\n", argv[0]);
        return 2;
    }
    struct image im = {.width = atoi(argv[1]), .height = atoi(argv[2])};
    int posters = atoi(argv[3]);
    if (im.width < 1 || im.height < 1) {
        fprintf(stderr, "bad panel size\n");
        return 2;
    }
    im.stride = 3 * (size_t)im.width;
    im.rgb = malloc(im.stride * im.height * sizeof *im.rgb);
    size_t pitch = ((size_t)im.width + 1) / 2;
    uint8_t *frame = malloc(pitch * im.height);
    if (!im.rgb || !frame) {
        perror("malloc");
        return 1;
    }

    for (int n = 0; n < posters; n++) {
        draw_poster(&im, n);
        dither(&im, frame, pitch);
        printf("poster %d: %zu bytes, checksum %08x\n", n, pitch * im.height,
               (unsigned)adler32(frame, pitch * im.height));
    }

    free(frame);
    free(im.rgb);
    return 0;
}
