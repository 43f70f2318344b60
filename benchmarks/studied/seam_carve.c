/* Narrows a picture by repeatedly removing its lowest-energy vertical seam.
 * args: 2400 1600 180
 * quick: 480 320 40
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int width, height, stride;
    unsigned char *pixels;
} Image;

static void paint(Image *img)
{
    unsigned noise = 12345;
    for (int y = 0; y < img->height; y++) {
        for (int x = 0; x < img->width; x++) {
            noise = noise * 69069u + 1;
            double v = 120 + 100 * sin(x * 0.021 + y * 0.004) * cos(y * 0.017);
            img->pixels[y * img->stride + x] = (unsigned char)(v + (noise >> 28));
        }
    }
}

static inline int pixel(const Image *img, int x, int y)
{
    if (x < 0) x = 0;
    if (y < 0) y = 0;
    if (x >= img->width) x = img->width - 1;
    if (y >= img->height) y = img->height - 1;
    return img->pixels[y * img->stride + x];
}

static int energy(const Image *img, int x, int y)
{
    return abs(pixel(img, x + 1, y) - pixel(img, x - 1, y)) +
           abs(pixel(img, x, y + 1) - pixel(img, x, y - 1));
}

static int find_seam(const Image *img, int *cost, int *seam)
{
    int w = img->width, h = img->height;

    for (int x = 0; x < w; x++)
        cost[x] = energy(img, x, 0);
    for (int y = 1; y < h; y++) {
        const int *above = cost + (y - 1) * w;
        for (int x = 0; x < w; x++) {
            int least = above[x];
            if (x > 0 && above[x - 1] < least)
                least = above[x - 1];
            if (x < w - 1 && above[x + 1] < least)
                least = above[x + 1];
            cost[y * w + x] = least + energy(img, x, y);
        }
    }

    int lo = 0, hi = w - 1;
    for (int y = h - 1; y >= 0; y--) {
        int at = lo;
        for (int x = lo + 1; x <= hi; x++)
            if (cost[y * w + x] < cost[y * w + at])
                at = x;
        seam[y] = at;
        lo = at > 0 ? at - 1 : 0;
        hi = at < w - 1 ? at + 1 : at;
    }
    return cost[(h - 1) * w + seam[h - 1]];
}

static void remove_seam(Image *img, const int *seam)
{
    for (int y = 0; y < img->height; y++) {
        unsigned char *p = img->pixels + y * img->stride + seam[y];
        memmove(p, p + 1, img->width - seam[y] - 1);
    }
    img->width--;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s width height seams\n", argv[0]);
        return 1;
    }
    Image img;
    img.width = img.stride = atoi(argv[1]);
    img.height = atoi(argv[2]);
    int seams = atoi(argv[3]);
    if (img.height < 1 || seams < 0 || seams >= img.width) {
        fprintf(stderr, "bad size\n");
        return 1;
    }

    size_t area = (size_t)img.width * img.height;
    img.pixels = malloc(area);
    int *cost = malloc(area * sizeof *cost);
    int *seam = malloc(img.height * sizeof *seam);
    if (!img.pixels || !cost || !seam)
        return 1;
    paint(&img);

    long removed = 0;
    for (int s = 0; s < seams; s++) {
        removed += find_seam(&img, cost, seam);
        remove_seam(&img, seam);
    }

    unsigned checksum = 0;
    for (int y = 0; y < img.height; y++)
        for (int x = 0; x < img.width; x++)
            checksum = checksum * 65599u + pixel(&img, x, y);
    printf("%dx%d, energy removed %ld, checksum %08x\n", img.width, img.height, removed, checksum);

    free(seam);
    free(cost);
    free(img.pixels);
    return 0;
}
