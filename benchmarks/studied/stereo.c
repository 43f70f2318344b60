/* Recovers depth from a synthetic stereo pair by census block matching.
 * args: 360 270 56
 * quick: 96 64 28
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { kRadius = 4, kInvalid = 255 };

typedef struct Image {
    int width, height;
    uint32_t *px;
} Image;

static Image *ImageCreate(int width, int height)
{
    Image *im = malloc(sizeof(Image));
    if (!im || !(im->px = calloc((size_t)width * height, sizeof(uint32_t))))
        abort();
    im->width = width;
    im->height = height;
    return im;
}

static void ImageDestroy(Image *im)
{
    free(im->px);
    free(im);
}

static inline uint32_t At(const Image *im, int x, int y)
{
    x = x < 0 ? 0 : x >= im->width ? im->width - 1 : x;
    y = y < 0 ? 0 : y >= im->height ? im->height - 1 : y;
    return im->px[y * im->width + x];
}

static inline int CountBits(uint32_t v)
{
    v -= (v >> 1) & 0x55555555u;
    v = (v & 0x33333333u) + ((v >> 2) & 0x33333333u);
    return (((v + (v >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

/* A sloping floor with a grid of boxes standing on it. */
static void MakeScene(Image *left, Image *right, Image *truth, int maxDisp)
{
    uint32_t seed = 7;
    const int w = left->width, h = left->height;
    for (int i = 0; i < w * h; i++) {
        seed = seed * 1664525u + 1013904223u;
        right->px[i] = seed >> 24;
    }
    for (int y = 0; y < h; y++) {
        for (int x = 0; x < w; x++) {
            int d = y * maxDisp / (3 * h);
            if ((x / 90 + y / 70) % 3 == 1)
                d = maxDisp / 2 + (x / 90 * 5) % (maxDisp / 2);
            seed = seed * 1664525u + 1013904223u;
            truth->px[y * w + x] = d;
            left->px[y * w + x] = At(right, x - d, y) * 3 / 4 + (seed >> 26);
        }
    }
}

static Image *Census(const Image *src)
{
    Image *out = ImageCreate(src->width, src->height);
    for (int y = 0; y < src->height; y++) {
        for (int x = 0; x < src->width; x++) {
            uint32_t centre = At(src, x, y), code = 0;
            for (int dy = -2; dy <= 2; dy++)
                for (int dx = -2; dx <= 2; dx++)
                    code = code << 1 | (At(src, x + dx, y + dy) < centre);
            out->px[y * out->width + x] = code;
        }
    }
    return out;
}

static Image *Match(const Image *a, const Image *b, int maxDisp)
{
    Image *out = ImageCreate(a->width, a->height);
    int *cost = malloc(maxDisp * sizeof(int));
    if (!cost)
        abort();
    for (int y = 0; y < a->height; y++) {
        for (int x = 0; x < a->width; x++) {
            int best = 0;
            for (int d = 0; d < maxDisp; d++) {
                cost[d] = 0;
                for (int v = y - kRadius; v <= y + kRadius; v++)
                    for (int u = x - kRadius; u <= x + kRadius; u++)
                        cost[d] += CountBits(At(a, u, v) ^ At(b, u - d, v));
                if (cost[d] < cost[best])
                    best = d;
            }
            /* Reject the match when a distant disparity is nearly as good. */
            int unique = 1;
            for (int d = 0; d < maxDisp && unique; d++)
                if (abs(d - best) > 1 && cost[d] * 100 < cost[best] * 110)
                    unique = 0;
            out->px[y * out->width + x] = unique ? best : kInvalid;
        }
    }
    free(cost);
    return out;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: stereo width height disparities\n");
        return 2;
    }
    int w = atoi(argv[1]), h = atoi(argv[2]), maxDisp = atoi(argv[3]);
    if (w < 1 || h < 1 || maxDisp < 2 || maxDisp >= kInvalid) {
        fprintf(stderr, "stereo: bad size\n");
        return 2;
    }
    Image *left = ImageCreate(w, h), *right = ImageCreate(w, h), *truth = ImageCreate(w, h);
    MakeScene(left, right, truth, maxDisp);
    Image *cl = Census(left), *cr = Census(right);
    Image *disp = Match(cl, cr, maxDisp);

    long rejected = 0, bad = 0;
    uint32_t digest = 0;
    for (int i = 0; i < w * h; i++) {
        digest = digest * 31 + disp->px[i];
        if (disp->px[i] == kInvalid)
            rejected++;
        else if (disp->px[i] != truth->px[i])
            bad++;
    }
    printf("%dx%d: %ld rejected, %ld wrong, digest %08x\n", w, h, rejected, bad, digest);
    Image *all[] = {left, right, truth, cl, cr, disp};
    for (int i = 0; i < 6; i++)
        ImageDestroy(all[i]);
    return 0;
}
