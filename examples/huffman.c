/* A Huffman coder that starts encoding before all of its input has arrived.
 *
 *   huffman SIZE < text > packed      encodes SIZE bytes
 *   huffman < packed > text           decodes
 *
 * The code for a prefix's histogram is usually nearly as good as the code for the whole. The
 * pragma lets the later blocks start from it, and keeps it if it costs at most 1% more. The
 * packed bytes may then differ from a sequential run's, but they decode to the same text.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SYMBOLS = 256, NODES = 2 * SYMBOLS - 1, CHUNK = 1 << 16, PARTS = 6 };

typedef struct {
  uint32_t count[SYMBOLS];
} Histogram;

typedef struct {
  short child[NODES][2];
  uint64_t bits[NODES];
  unsigned char length[NODES];
} Code;

typedef struct {
  unsigned char *bytes;
  uint64_t size;
} Packed;

/* Every symbol gets a code, since one that is missing so far may still come. */
static void build_code(const Histogram *seen, Code *code) {
  uint64_t weight[NODES];
  for (int symbol = 0; symbol < SYMBOLS; symbol++)
    weight[symbol] = seen->count[symbol] + 1u;
  for (int node = SYMBOLS; node < NODES; node++) {
    uint64_t sum = 0;
    for (int side = 0; side < 2; side++) {
      int lightest = 0;
      for (int other = 1; other < node; other++)
        if (weight[other] < weight[lightest])
          lightest = other;
      code->child[node][side] = lightest;
      sum += weight[lightest];
      weight[lightest] = UINT64_MAX;
    }
    weight[node] = sum;
  }
  code->bits[NODES - 1] = code->length[NODES - 1] = 0;
  for (int node = NODES - 1; node >= SYMBOLS; node--)
    for (int side = 0; side < 2; side++) {
      code->bits[code->child[node][side]] = code->bits[node] << 1 | side;
      code->length[code->child[node][side]] = code->length[node] + 1;
    }
}

static double cost(const Histogram *built_from, const Histogram *text) {
  Code code;
  build_code(built_from, &code);
  double bits = 0;
  for (int symbol = 0; symbol < SYMBOLS; symbol++)
    bits += (double)text->count[symbol] * code.length[symbol];
  return bits;
}

static int nearly_as_good(const Histogram *early, const Histogram *final) {
  return cost(early, final) <= 1.01 * cost(final, final);
}

static long part_start(long size, int part) { return size * part / PARTS; }

static void encode(const unsigned char *text, long size, int part, const Code *code, Packed *out) {
  const unsigned char *next = text + part_start(size, part), *end = text + part_start(size, part + 1);
  uint64_t bits = 0, pending = 0;
  for (const unsigned char *each = next; each < end; each++)
    bits += code->length[*each];
  unsigned char *bytes = out->bytes = malloc(bits / 8 + 1);
  int waiting = 0;
  for (; next < end; next++) {
    pending = pending << code->length[*next] | code->bits[*next];
    for (waiting += code->length[*next]; waiting >= 8; waiting -= 8)
      *bytes++ = pending >> (waiting - 8);
  }
  *bytes = pending << (8 - waiting);
  out->size = bits / 8 + 1;
}

static int pack(long size) {
  unsigned char *text = malloc(size + 1);
  Histogram seen = {{0}};
  Code code;
  Packed parts[PARTS];
  long got = 0;
  size_t more;

#pragma specc tolerance(seen, nearly_as_good)
  while ((more = fread(text + got, 1, size - got < CHUNK ? size - got : CHUNK, stdin)) > 0)
    for (long end = got + more; got < end; got++)
      seen.count[text[got]]++;

  build_code(&seen, &code);
  encode(text, size, 0, &code, &parts[0]);
  encode(text, size, 1, &code, &parts[1]);
  encode(text, size, 2, &code, &parts[2]);
  encode(text, size, 3, &code, &parts[3]);
  encode(text, size, 4, &code, &parts[4]);
  encode(text, size, 5, &code, &parts[5]);

  if (got < size)
    return fputs("huffman: the input is shorter than SIZE\n", stderr), 1;
  fwrite(&size, sizeof size, 1, stdout);
  fwrite(&seen, sizeof seen, 1, stdout);
  for (int part = 0; part < PARTS; part++)
    fwrite(parts[part].bytes, 1, parts[part].size, stdout);
  return 0;
}

static int unpack(void) {
  long size;
  Histogram seen;
  Code code;
  if (fread(&size, sizeof size, 1, stdin) != 1 || fread(&seen, sizeof seen, 1, stdin) != 1)
    return fputs("huffman: the input is not a packed file\n", stderr), 1;
  build_code(&seen, &code);
  for (int part = 0; part < PARTS; part++) {
    int byte = getchar(), bit = 8;
    for (long left = part_start(size, part + 1) - part_start(size, part); left > 0; left--) {
      int node = NODES - 1;
      while (node >= SYMBOLS) {
        if (byte == EOF)
          return fputs("huffman: the input is cut short\n", stderr), 1;
        node = code.child[node][byte >> --bit & 1];
        if (bit == 0)
          byte = getchar(), bit = 8;
      }
      putchar(node);
    }
  }
  return 0;
}

int main(int argc, char **argv) { return argc > 1 ? pack(atol(argv[1])) : unpack(); }
