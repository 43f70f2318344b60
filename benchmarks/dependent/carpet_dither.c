/* Turns a full-colour carpet design into a loom plan that uses only the yarns
 * on the creel, by Floyd-Steinberg error diffusion, and counts tufts per yarn.
 * args: 5000 7000 32
 * quick: 1000 1200 32
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_YARNS 64

typedef struct { int16_t r, g, b; } Colour;

typedef struct {
    int width, height;
    Colour *px;
} Design;

typedef struct {
    int count;
    Colour shade[MAX_YARNS];
} Creel;

static uint32_t scramble(uint32_t v) {
    v = (v ^ (v >> 16)) * 0x7feb352du;
    v = (v ^ (v >> 15)) * 0x846ca68bu;
    return v ^ (v >> 16);
}

static int zigzag(int v) {
    v &= 511;
    return v < 256 ? v : 511 - v;
}

static int clamp8(int v) {
    return v < 0 ? 0 : v > 255 ? 255 : v;
}

// Concentric diamonds over soft stripes, with a little grain.
static void draw_medallion(Design *d) {
    for (int y = 0; y < d->height; y++) {
        for (int x = 0; x < d->width; x++) {
            int dx = abs(x - d->width / 2), dy = abs(y - d->height / 2);
            int grain = (int)(scramble((uint32_t)(y * d->width + x)) & 15);
            Colour *c = &d->px[(size_t)y * d->width + x];
            c->r = (int16_t)(50 + zigzag(dx + dy) * 5 / 8 + grain);
            c->g = (int16_t)(30 + zigzag(dx / 2 + 90) / 2 + grain);
            c->b = (int16_t)(25 + zigzag(dy / 3 + dx / 7) * 5 / 8);
        }
    }
}

// Eight saturated stock yarns first, then assorted dye lots.
static void load_creel(Creel *creel, int count) {
    creel->count = count;
    for (int i = 0; i < count; i++) {
        uint32_t h = scramble(977u + (uint32_t)i);
        if (i < 8)
            creel->shade[i] = (Colour){ i & 1 ? 250 : 5, i & 2 ? 250 : 5, i & 4 ? 250 : 5 };
        else
            creel->shade[i] = (Colour){ h & 255, (h >> 8) & 255, (h >> 16) & 255 };
    }
}

static int nearest_yarn(const Creel *creel, int r, int g, int b) {
    int pick = 0, closest = INT32_MAX;
    for (int i = 0; i < creel->count; i++) {
        int dr = r - creel->shade[i].r;
        int dg = g - creel->shade[i].g;
        int db = b - creel->shade[i].b;
        int dist = 3 * dr * dr + 4 * dg * dg + 2 * db * db;
        if (dist < closest) {
            closest = dist;
            pick = i;
        }
    }
    return pick;
}

static void spill(Design *d, int x, int y, Colour err, int sixteenths) {
    if (x < 0 || x >= d->width || y >= d->height) return;
    Colour *c = &d->px[(size_t)y * d->width + x];
    c->r += err.r * sixteenths / 16;
    c->g += err.g * sixteenths / 16;
    c->b += err.b * sixteenths / 16;
}

static void plan_loom(Design *d, const Creel *creel, uint8_t *plan) {
    for (int y = 0; y < d->height; y++) {
        for (int x = 0; x < d->width; x++) {
            size_t at = (size_t)y * d->width + x;
            int r = clamp8(d->px[at].r), g = clamp8(d->px[at].g), b = clamp8(d->px[at].b);
            int yarn = nearest_yarn(creel, r, g, b);
            Colour got = creel->shade[yarn];
            Colour err = { r - got.r, g - got.g, b - got.b };
            plan[at] = (uint8_t)yarn;
            spill(d, x + 1, y, err, 7);
            spill(d, x - 1, y + 1, err, 3);
            spill(d, x, y + 1, err, 5);
            spill(d, x + 1, y + 1, err, 1);
        }
    }
}

int main(int argc, char **argv) {
    Design design = { argc > 1 ? atoi(argv[1]) : 5000, argc > 2 ? atoi(argv[2]) : 7000, NULL };
    int yarns = argc > 3 ? atoi(argv[3]) : 32;
    if (design.width < 1 || design.height < 1 || yarns < 2 || yarns > MAX_YARNS) {
        fprintf(stderr, "usage: %s width height yarns(2-%d)\n", argv[0], MAX_YARNS);
        return 1;
    }

    size_t tufts = (size_t)design.width * design.height;
    design.px = malloc(tufts * sizeof(Colour));
    uint8_t *plan = malloc(tufts);
    if (!design.px || !plan) return 1;

    Creel creel;
    load_creel(&creel, yarns);
    draw_medallion(&design);
    plan_loom(&design, &creel, plan);

    long used[MAX_YARNS] = { 0 };
    uint64_t digest = 5381;
    for (size_t i = 0; i < tufts; i++) {
        used[plan[i]]++;
        digest = digest * 33 + plan[i];
    }
    int top = 0, idle = 0;
    for (int i = 0; i < yarns; i++) {
        if (used[i] > used[top]) top = i;
        if (used[i] == 0) idle++;
    }
    printf("%zu tufts, %d of %d yarns unused\n", tufts, idle, yarns);
    printf("most used: yarn %d, %ld tufts\n", top, used[top]);
    printf("checksum %llu\n", (unsigned long long)digest);

    free(plan);
    free(design.px);
    return 0;
}
