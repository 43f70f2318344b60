/* Reduces a colour picture to a seven-ink e-paper palette with Stucki error diffusion.
 * args: 7000 6000
 * quick: 640 480
 * expect: parallel
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT(a) (sizeof(a) / sizeof((a)[0]))

typedef struct {
  float r, g, b;
} rgb;

typedef struct {
  int w, h;
  rgb *px;
  uint8_t *ink;
} canvas;

static const struct {
  const char *name;
  rgb colour;
} palette[] = {
    {"black", {0, 0, 0}},      {"white", {255, 255, 255}}, {"green", {20, 170, 60}},
    {"blue", {30, 50, 210}},   {"red", {220, 30, 30}},     {"yellow", {250, 235, 40}},
    {"orange", {245, 140, 20}},
};

static const struct tap {
  int dx, dy;
  float weight;
} stucki[] = {
    {1, 0, 8},  {2, 0, 4},
    {-2, 1, 2}, {-1, 1, 4}, {0, 1, 8}, {1, 1, 4}, {2, 1, 2},
    {-2, 2, 1}, {-1, 2, 2}, {0, 2, 4}, {1, 2, 2}, {2, 2, 1},
};

static float clamp(float v) { return v < 0 ? 0 : v > 255 ? 255 : v; }

static void test_card(canvas *c) {
  for (int y = 0; y < c->h; y++)
    for (int x = 0; x < c->w; x++) {
      const float u = (float)x / c->w, v = (float)y / c->h;
      const float tile = (x / 64 + y / 64) % 2 ? 35.0f : 0.0f;
      c->px[(size_t)y * c->w + x] =
          (rgb){220 * u + tile, 220 * v + tile, 220 * (1 - u) * (1 - v * v) + tile};
    }
}

static size_t nearest_ink(rgb p) {
  size_t best = 0;
  float best_dist = 1e30f;
  for (size_t i = 0; i < COUNT(palette); i++) {
    const rgb q = palette[i].colour;
    const float dr = p.r - q.r, dg = p.g - q.g, db = p.b - q.b;
    const float dist = 0.30f * dr * dr + 0.59f * dg * dg + 0.11f * db * db;
    if (dist < best_dist) {
      best_dist = dist;
      best = i;
    }
  }
  return best;
}

static void spread(canvas *c, int x, int y, rgb err, float share) {
  if (x < 0 || x >= c->w || y >= c->h) return;
  rgb *p = &c->px[(size_t)y * c->w + x];
  p->r += err.r * share;
  p->g += err.g * share;
  p->b += err.b * share;
}

static void dither(canvas *c) {
  for (int y = 0; y < c->h; y++) {
    for (int x = 0; x < c->w; x++) {
      const size_t at = (size_t)y * c->w + x;
      const rgb want = {clamp(c->px[at].r), clamp(c->px[at].g), clamp(c->px[at].b)};
      const size_t ink = nearest_ink(want);
      const rgb got = palette[ink].colour;
      const rgb err = {want.r - got.r, want.g - got.g, want.b - got.b};
      c->ink[at] = (uint8_t)ink;
      for (size_t t = 0; t < COUNT(stucki); t++)
        spread(c, x + stucki[t].dx, y + stucki[t].dy, err, stucki[t].weight / 42);
    }
  }
}

int main(int argc, char *argv[]) {
  canvas c = {.w = argc > 1 ? atoi(argv[1]) : 800, .h = argc > 2 ? atoi(argv[2]) : 480};
  if (c.w <= 0 || c.h <= 0) {
    fputs("usage: epaper_stucki WIDTH HEIGHT\n", stderr);
    return EXIT_FAILURE;
  }
  const size_t area = (size_t)c.w * c.h;
  c.px = malloc(area * sizeof *c.px);
  c.ink = malloc(area);
  if (!c.px || !c.ink) {
    perror("epaper_stucki");
    return EXIT_FAILURE;
  }

  test_card(&c);
  dither(&c);

  size_t usage[COUNT(palette)] = {0};
  unsigned long long checksum = 0;
  for (size_t i = 0; i < area; i++) {
    usage[c.ink[i]]++;
    checksum = checksum * 11 + c.ink[i];
  }
  for (size_t i = 0; i < COUNT(palette); i++) printf("%-7s %zu\n", palette[i].name, usage[i]);
  printf("checksum %016llx\n", checksum);

  free(c.ink);
  free(c.px);
  return EXIT_SUCCESS;
}
