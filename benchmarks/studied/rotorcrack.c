/* Ciphertext-only attack on a three-rotor cipher machine by index of coincidence.
 * args: 4 400
 * quick: 3 70
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP 8
#define BOX 8

typedef unsigned char u8;
typedef struct { u8 fwd[26], rev[26]; int notch; } Rotor;
typedef struct { int wheel[3], pos[3]; } Key;
typedef struct { Key key; long score; } Hit;

static Rotor box[BOX];
static u8 mirror[26];
static Hit top[KEEP];
static int ntop;

static const char *vocab[] = {
  "weather", "report", "north", "sea", "the", "convoy", "sighted", "at", "seven", "ten",
  "return", "to", "harbour", "east", "nineteen", "tender", "needs", "stores", "and", "rain",
};

static unsigned roll(unsigned n) {
  static unsigned s = 1918;
  s = s * 1664525u + 1013904223u;
  return (s >> 10) % n;
}

static void scramble(u8 *p) {
  for (int i = 0; i < 26; i++) p[i] = i;
  for (int i = 25; i; i--) {
    int j = roll(i + 1);
    u8 t = p[i]; p[i] = p[j]; p[j] = t;
  }
}

static void wire_up(void) {
  u8 p[26];
  for (Rotor *r = box; r < box + BOX; r++) {
    scramble(r->fwd);
    for (int i = 0; i < 26; i++) r->rev[r->fwd[i]] = i;
    r->notch = roll(26);
  }
  scramble(p);
  for (int i = 0; i < 26; i += 2) {
    mirror[p[i]] = p[i + 1];
    mirror[p[i + 1]] = p[i];
  }
}

static int wrap(int x) { return x >= 26 ? x - 26 : x; }
static int through(const u8 *w, int pos, int c) { return wrap(w[wrap(c + pos)] + 26 - pos); }

// The machine is its own inverse, so this both enciphers and deciphers.
static void machine(Key k, const char *in, char *out) {
  for (; *in; in++) {
    // the middle wheel double-steps
    if (k.pos[1] == box[k.wheel[1]].notch) {
      k.pos[0] = wrap(k.pos[0] + 1);
      k.pos[1] = wrap(k.pos[1] + 1);
    } else if (k.pos[2] == box[k.wheel[2]].notch)
      k.pos[1] = wrap(k.pos[1] + 1);
    k.pos[2] = wrap(k.pos[2] + 1);

    int c = *in - 'a';
    for (int i = 2; i >= 0; i--) c = through(box[k.wheel[i]].fwd, k.pos[i], c);
    c = mirror[c];
    for (int i = 0; i < 3; i++) c = through(box[k.wheel[i]].rev, k.pos[i], c);
    *out++ = 'a' + c;
  }
  *out = 0;
}

static long coincidences(const char *s) {
  int n[26] = {0};
  long sum = 0;
  while (*s) sum += n[*s++ - 'a']++;
  return sum;
}

static void remember(Key k, long score) {
  if (ntop == KEEP && score <= top[KEEP - 1].score) return;
  int i = ntop < KEEP ? ntop++ : KEEP - 1;
  for (; i && top[i - 1].score < score; i--) top[i] = top[i - 1];
  top[i] = (Hit){k, score};
}

int main(int argc, char **argv) {
  int wheels = argc > 1 ? atoi(argv[1]) : 3;
  int len = argc > 2 ? atoi(argv[2]) : 150;
  if (wheels < 3 || wheels > BOX || len < 20) {
    fputs("rotorcrack <wheels 3..8> <letters, 20 or more>\n", stderr);
    return 2;
  }
  char *plain = calloc(len + 16, 1), *cipher = malloc(len + 1), *trial = malloc(len + 1);
  if (!plain || !cipher || !trial) return 1;

  wire_up();
  while ((int)strlen(plain) < len) strcat(plain, vocab[roll(sizeof vocab / sizeof *vocab)]);
  plain[len] = 0;
  machine((Key){{wheels - 1, 0, 1}, {16, 4, 21}}, plain, cipher);
  printf("intercept: %.60s\n", cipher);

  for (int a = 0; a < wheels; a++)
    for (int b = 0; b < wheels; b++)
      for (int c = 0; c < wheels; c++) {
        if (a == b || b == c || a == c) continue;
        for (int p = 0; p < 26 * 26 * 26; p++) {
          Key k = {{a, b, c}, {p / 676, p / 26 % 26, p % 26}};
          machine(k, cipher, trial);
          remember(k, coincidences(trial));
        }
        printf("order %d%d%d done, best so far %ld\n", a + 1, b + 1, c + 1, top[0].score);
      }

  for (int i = 0; i < ntop; i++) {
    Key k = top[i].key;
    machine(k, cipher, trial);
    printf("%d%d%d %c%c%c ic=%.4f %.40s%s\n", k.wheel[0] + 1, k.wheel[1] + 1, k.wheel[2] + 1,
           'A' + k.pos[0], 'A' + k.pos[1], 'A' + k.pos[2], 2.0 * top[i].score / len / (len - 1),
           trial, strcmp(trial, plain) ? "" : "  <-- got it");
  }
  free(plain); free(cipher); free(trial);
  return 0;
}
