// Nests whose iterations need each other run in place, however their rows are laid out.
// RUN: specc --effort=4 %s -o %t && specc --effort=4 --verify %s -o %t.verified
// RUN: clang -O2 %s -o %t.plain && %t.plain 0 > %t.wanted
// DEFINE: %{eager} = env SPECC_POLICY=eager SPECC_SLAVES=3
// RUN: %{eager} %t.verified 0 | cmp - %t.wanted
// RUN: %{eager} SPECC_STATS=%t.json %t 0 | cmp - %t.wanted
// RUN: %counts %t.json @swapped 'iterations_in_place == 64'
// RUN: %counts %t.json @guarded 'iterations_in_place == 64'
// RUN: %counts %t.json @threaded 'iterations_in_place == 64'
// RUN: %counts %t.json @directed 'iterations_in_place == 2 * 64'
// RUN: %counts %t.json @cleared 'iterations_in_place == 64'
// RUN: %counts %t.json @columns 'iterations_in_place == 240'
// RUN: %counts %t.json @shifted 'iterations_in_place == 64'
// RUN: %counts %t.json @taps 'iterations_in_place == 64'
// RUN: %counts %t.json @unforeseen 'iterations_in_place == 64'
// RUN: %counts %t.json @chained 'iterations_in_place == 0'
// RUN: %{eager} %t.verified 1 2> %t.err; test $? = 70 && FileCheck %s < %t.err
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline)) static

static unsigned *noise(int count) {
  static unsigned state = 1;
  unsigned *made = malloc(count * sizeof *made);
#pragma specc sequential
  for (int k = 0; k < count; k++)
    made[k] = (state = state * 69069 + 1) >> 20;
  return made;
}

APART void show(const void *from, size_t size) {
  unsigned digest = 0;
#pragma specc sequential
  for (size_t k = 0; k < size; k++)
    digest = digest * 31 + ((const unsigned char *)from)[k];
  printf("%u\n", digest);
}

/* Two rows that swap, packed bits, and the best cell. */
APART void align(int h, int w) {
  unsigned *text = noise(w), *last = noise(w), *next = noise(w), best = 0;
  unsigned char *bits = calloc(h, w / 8);
  int best_i = 0, best_j = 0;
  for (int i = 0; i < h; i++) { // @swapped
    for (int j = 1; j < w; j++) {
      next[j] = (last[j - 1] + (text[i] == text[j]) + last[j] * 3 + next[j - 1]) % 10007;
      bits[i * (w / 8) + j / 8] |= (next[j] & 1) << j % 8;
      if (next[j] > best)
        best = next[j], best_i = i, best_j = j;
    }
    unsigned *other = last;
    last = next, next = other;
  }
  printf("%u %d %d\n", best, best_i, best_j);
  show(bits, h * (w / 8));
}

/* Only conditions keep each row's accesses out of the next, and a sum keeps its order. */
APART void diffuse(int h, int w) {
  unsigned *image = noise(h * w);
  double total = 0;
  for (int y = 0; y < h; y++) // @guarded
    for (int x = 0; x < w; x++) {
      unsigned error = image[y * w + x] % 128;
      total += error * 0.1;
      if (x + 1 < w)
        image[y * w + x + 1] += error * 7 / 16;
      if (y + 1 < h && x > 0)
        image[(y + 1) * w + x - 1] += error * 3 / 16;
      if (y + 1 < h) {
        image[(y + 1) * w + x] += error * 5 / 16;
        if (x + 1 < w)
          image[(y + 1) * w + x + 1] += error / 16;
      }
    }
  printf("%a\n", total);
  show(image, h * w * sizeof *image);
}

/* The optimizer makes each of the last two guards the loop's exit. */
typedef struct {
  int h, w;
  short *cells;
} Image;
static void spill(Image *image, int x, int y, int amount) {
  if (x < 0 || x >= image->w || y >= image->h)
    return;
  image->cells[(size_t)y * image->w + x] += amount;
}
APART void dither(Image *image, unsigned char *inks) {
  for (int y = 0; y < image->h; y++) // @threaded
    for (int x = 0; x < image->w; x++) {
      int value = image->cells[(size_t)y * image->w + x];
      inks[(size_t)y * image->w + x] = value / 64;
      spill(image, x + 1, y, value % 64 * 7 / 16);
      spill(image, x - 1, y + 1, value % 64 * 3 / 16);
      spill(image, x, y + 1, value % 64 * 5 / 16);
      spill(image, x + 1, y + 1, value % 64 / 16);
    }
  show(inks, image->h * image->w);
}

/* A sweep from any corner. */
APART void march(int h, int w, int down, int across) {
  unsigned *time = noise((h + 2) * (w + 2));
  for (int y = 0; y < h; y++) { // @directed
    unsigned *row = time + (down > 0 ? y + 1 : h - y) * (w + 2);
    for (int x = across > 0 ? 1 : w; x >= 1 && x <= w; x += across)
      row[x] = (row[x - 1] + row[x + 1] + row[x - w - 2] + row[x + w + 2]) / 4 + x;
  }
  show(time, (h + 2) * (w + 2) * sizeof *time);
}

/* A row is cleared before its loop, and copied after it. */
APART void carry(int h, int w) {
  unsigned *last = noise(w), *next = noise(w);
  for (int y = 0; y < h; y++) { // @cleared
    memset(next, 0, w * sizeof *next);
    for (int x = 1; x < w - 1; x++) {
      next[x - 1] += last[x] * 3 + y;
      next[x + 1] += last[x] % 1001 + next[x];
    }
    memcpy(last, next, w * sizeof *next);
  }
  show(last, w * sizeof *last);
}

/* Each cell reads a column of rows that were allocated one by one. */
APART void eliminate(int n) {
  unsigned **rows = malloc(n * sizeof *rows);
#pragma specc sequential
  for (int i = 0; i < n; i++)
    rows[i] = noise(n + i % 3 * 8);
  for (int i = 0; i < n; i++) // @columns
    for (int j = 0; j < n; j++) {
      unsigned sum = rows[i][j];
      for (int k = 0; k < (i < j ? i : j); k++)
        sum -= rows[i][k] * rows[k][j];
      rows[i][j] = sum | 1;
    }
  show(rows[n - 1], n * sizeof **rows);
}

/* The distance of the dependence is data. */
APART void pack(int items, int room) {
  unsigned *best = noise(room), *weights = noise(items);
  for (int i = 0; i < items; i++) { // @shifted
    int weight = 1 + weights[i] % 9;
    for (int c = room - 1; c >= weight; c--)
      if (best[c - weight] + weights[i] > best[c])
        best[c] = best[c - weight] + weights[i];
  }
  show(best, room * sizeof *best);
}

/* A table says where each pixel's error goes. */
APART void spread(int h, int w, int taps) {
  static const int right[] = {1, 2, -2, 0, 1, -1}, down[] = {0, 0, 1, 1, 1, 2};
  unsigned *image = noise(h * w);
  for (int y = 0; y < h; y++) // @taps
    for (int x = 0; x < w; x++) {
      unsigned error = image[y * w + x] % 128;
      for (int t = 0; t < taps; t++)
        if (x + right[t] >= 0 && x + right[t] < w && y + down[t] < h)
          image[(y + down[t]) * w + x + right[t]] += error * (t + 1) / 16;
    }
  show(image, h * w * sizeof *image);
}

/* If the exit is taken, later rows have already divided by zero and must be undone. */
APART int factor(int h, int w, int stop) {
  unsigned *table = noise((h + 1) * w), *divisors = noise(h);
#pragma specc sequential
  for (int i = 0; i < h; i++)
    divisors[i] = i <= stop ? divisors[i] + 1 : 0;
  int i = 0;
  for (; i < h; i++) { // @unforeseen
    for (int j = 1; j < w; j++)
      table[(i + 1) * w + j] += table[i * w + j] / divisors[i] + table[(i + 1) * w + j - 1] % 99;
    if (table[(i + 2) * w - 1] * (i == stop) != 0)
      break;
  }
  show(table, (h + 1) * w * sizeof *table);
  return i;
}

/* Each row starts from the end of the one before. */
APART void chain(int h, int w) {
  unsigned *table = noise(h * w + 1);
  for (int i = 0; i < h; i++) // @chained
    for (int j = 0; j < w; j++)
      table[i * w + j + 1] += table[i * w + j] * table[w - j];
  show(table, h * w * sizeof *table);
}

/* It reaches the table through a pointer into another array, which C forbids. */
static unsigned decoy[64 * 240], table[64 * 240];
APART void stray(int h, int w, int strays) {
  char text[32];
  sprintf(text, "%ld", strays ? ((long)table - (long)decoy) / 4 : 0);
  long gap = atol(text);
  // CHECK: false proof in the loop at {{.*}}wavefronts.c:[[@LINE+1]]: a wavefront would run
  for (int i = 1; i < h; i++)
    for (int j = 1; j < w - 9; j++)
      table[i * w + j] = table[(i - 1) * w + j] + decoy[gap + (i - 1) * w + j + 9] + j;
  show(table, sizeof table);
}

int main(int argc, char **argv) {
  int h = 62 + argc, w = 238 + argc;
  decoy[h] = w;
#pragma specc sequential
  {
    align(h, w);
    diffuse(h, w);
    dither(&(Image){h, w, (short *)noise(h * w)}, malloc(h * w));
    march(h, w, 1, argc - 1);
    march(h, w, -1, 1 - argc);
    march(h, w, 1, argc);
    carry(h, w);
    eliminate(w);
    pack(h, w);
    spread(h, w, 4 + argc);
    printf("%d\n", factor(h, w, h));
    printf("%d\n", factor(h, w, 40));
    chain(h, w);
    stray(h, w, atoi(argv[1]));
  }
  return 0;
}
