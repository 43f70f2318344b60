/* Bakes outline glyphs into a signed-distance-field texture atlas.
 * args: 144 96
 * quick: 24 48
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef float f32;
typedef uint32_t u32;
typedef uint8_t u8;

typedef struct { f32 x, y; } v2;
typedef struct { v2 a, b; } edge;
typedef struct { u8 *base; size_t used, size; } arena;
typedef struct { edge *edges; int count; } glyph;
typedef struct { u8 *pixels; int w, h, pitch; } bitmap;

#define push_array(a, T, n) ((T *)arena_push(a, sizeof(T) * (n)))
#define CURVE_STEPS 12
#define MAX_POINTS 24

static void *arena_push(arena *a, size_t bytes) {
    bytes = (bytes + 15) & ~(size_t)15;
    if (a->used + bytes > a->size) {
        fprintf(stderr, "arena full\n");
        exit(1);
    }
    void *p = a->base + a->used;
    a->used += bytes;
    return p;
}

static u32 mix(u32 x) {
    x = (x ^ x >> 15) * 0x2c1b3c6du;
    x = (x ^ x >> 12) * 0x297a2d39u;
    return x ^ x >> 15;
}

static v2 sub(v2 a, v2 b) { return (v2){a.x - b.x, a.y - b.y}; }
static f32 dot(v2 a, v2 b) { return a.x * b.x + a.y * b.y; }
static v2 lerp(v2 a, v2 b, f32 t) { return (v2){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t}; }
static f32 saturate(f32 x) { return x < 0 ? 0 : x > 1 ? 1 : x; }

// closed quadratic spline through the midpoints of a wobbly polygon
static void add_contour(glyph *g, u32 seed, f32 radius) {
    v2 p[MAX_POINTS];
    int n = 6 + mix(seed) % (MAX_POINTS - 5);
    for (int i = 0; i < n; i++) {
        f32 r = radius * (0.55f + 0.45f * (mix(seed * 31 + i) & 1023) / 1023.0f);
        f32 a = 6.2831853f * i / n;
        p[i] = (v2){0.5f + r * cosf(a), 0.5f + r * sinf(a)};
    }
    for (int i = 0; i < n; i++) {
        v2 c = p[(i + 1) % n];
        v2 from = lerp(p[i], c, 0.5f), to = lerp(c, p[(i + 2) % n], 0.5f), prev = from;
        for (int s = 1; s <= CURVE_STEPS; s++) {
            f32 t = (f32)s / CURVE_STEPS;
            v2 q = s == CURVE_STEPS ? to : lerp(lerp(from, c, t), lerp(c, to, t), t);
            g->edges[g->count++] = (edge){prev, q};
            prev = q;
        }
    }
}

static glyph load_glyph(arena *a, u32 code) {
    glyph g = {push_array(a, edge, 2 * MAX_POINTS * CURVE_STEPS), 0};
    add_contour(&g, code * 2, 0.44f);
    if (code % 3) add_contour(&g, code * 2 + 1, 0.18f);
    return g;
}

// positive inside, by the even-odd rule
static f32 signed_distance(glyph *g, v2 p) {
    f32 best = 1e9f;
    int inside = 0;
    for (edge *e = g->edges; e != g->edges + g->count; e++) {
        v2 d = sub(e->b, e->a);
        f32 t = saturate(dot(sub(p, e->a), d) / (dot(d, d) + 1e-12f));
        v2 off = sub(p, lerp(e->a, e->b, t));
        if (dot(off, off) < best) best = dot(off, off);
        if ((e->a.y > p.y) != (e->b.y > p.y) && p.x < e->a.x + d.x * (p.y - e->a.y) / d.y) inside ^= 1;
    }
    return inside ? sqrtf(best) : -sqrtf(best);
}

static void bake(glyph *g, bitmap dst) {
    u8 *row = dst.pixels;
    for (int y = 0; y < dst.h; y++) {
        u8 *out = row;
        for (int x = 0; x < dst.w; x++) {
            v2 p = {(x + 0.5f) / dst.w, (y + 0.5f) / dst.h};
            *out++ = (u8)(255 * saturate(0.5f + 4 * signed_distance(g, p)));
        }
        row += dst.pitch;
    }
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 36;
    int cell = argc > 2 ? atoi(argv[2]) : 48;
    if (count < 1 || count > 4096 || cell < 8 || cell > 512) {
        fprintf(stderr, "sdfatlas glyphs(1-4096) cell(8-512)\n");
        return 1;
    }
    int cols = (int)ceil(sqrt(count)), rows = (count + cols - 1) / cols;
    size_t texels = (size_t)cols * rows * cell * cell;
    arena mem = {calloc(texels + 65536, 1), 0, texels + 65536};
    if (!mem.base) return 1;
    bitmap atlas = {push_array(&mem, u8, texels), cols * cell, rows * cell, cols * cell};

    int edges = 0;
    for (int i = 0; i < count; i++) {
        size_t mark = mem.used;
        glyph g = load_glyph(&mem, 32 + i);
        u8 *corner = atlas.pixels + (size_t)(i / cols) * cell * atlas.pitch + i % cols * cell;
        bake(&g, (bitmap){corner, cell, cell, atlas.pitch});
        edges += g.count;
        mem.used = mark;
    }

    u32 hash = 2166136261u, ink = 0;
    for (size_t i = 0; i < texels; i++) {
        hash = (hash ^ atlas.pixels[i]) * 16777619u;
        ink += atlas.pixels[i] > 127;
    }
    printf("atlas %dx%d, %d edges, %u texels inside, hash %08x\n", atlas.w, atlas.h, edges, ink, hash);
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 32; x++) putchar(" .:-+*#@"[atlas.pixels[y * cell / 16 * atlas.pitch + x * cell / 32] >> 5]);
        putchar('\n');
    }
    free(mem.base);
    return 0;
}
