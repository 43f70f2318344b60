/* Hunts for long-lived random soups in the Game of Life on a small torus.
 * args: 2450
 * quick: 75
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long u64;

#define ROWS 64
#define GIVE_UP 12000
#define MEMORY 32

struct find { int soup, life, period, pop; };

struct find *finds;
int nfinds, capfinds;
int by_period[MEMORY + 1];

u64 scramble(u64 x) {
  x = (x ^ x >> 31) * 0x7fb5d329728ea185ULL;
  x = (x ^ x >> 27) * 0x81dadef4bc2dd44dULL;
  return x ^ x >> 33;
}

// a 16x16 patch in the middle, fixed by the soup number
void sow(u64 *b, int soup) {
  memset(b, 0, ROWS * sizeof *b);
  for (int y = 0; y < 16; y++)
    b[24 + y] = (scramble(soup * 16ULL + y + 99) & 0xffff) << 24;
}

#define ROL(v) ((v) << 1 | (v) >> 63)
#define ROR(v) ((v) >> 1 | (v) << 63)

void tick(const u64 *a, u64 *b) {
  for (int y = 0; y < ROWS; y++) {
    u64 n = a[(y + ROWS - 1) % ROWS], c = a[y], s = a[(y + 1) % ROWS];
    u64 nb[8] = {ROL(n), n, ROR(n), ROL(c), ROR(c), ROL(s), s, ROR(s)};
    u64 ones = 0, twos = 0, many = 0;
    for (int k = 0; k < 8; k++) {
      u64 carry = ones & nb[k];
      ones ^= nb[k];
      many |= twos & carry;
      twos ^= carry;
    }
    b[y] = twos & ~many & (ones | c);
  }
}

u64 fingerprint(const u64 *b) {
  u64 h = 0;
  for (int y = 0; y < ROWS; y++) h += scramble(b[y] + y * 0x9e3779b97f4a7c15ULL);
  return h;
}

int population(const u64 *b) {
  int n = 0;
  for (int y = 0; y < ROWS; y++)
    for (u64 v = b[y]; v; v &= v - 1) n++;
  return n;
}

// period 0 means it never settled, usually because of a glider in orbit
struct find simmer(int soup) {
  u64 one[ROWS], two[ROWS], seen[MEMORY];
  u64 *cur = one, *nxt = two;
  sow(cur, soup);
  for (int gen = 0; gen < GIVE_UP; gen++) {
    u64 h = fingerprint(cur);
    for (int p = 1; p <= MEMORY && p <= gen; p++)
      if (seen[(gen - p) % MEMORY] == h)
        return (struct find){soup, gen - p, p, population(cur)};
    seen[gen % MEMORY] = h;
    tick(cur, nxt);
    u64 *t = cur; cur = nxt; nxt = t;
  }
  return (struct find){soup, GIVE_UP, 0, population(cur)};
}

void keep(struct find f) {
  if (nfinds == capfinds) {
    capfinds = capfinds ? capfinds * 2 : 8;
    finds = realloc(finds, capfinds * sizeof *finds);
    if (!finds) { perror("realloc"); exit(1); }
  }
  finds[nfinds++] = f;
}

void draw(int soup) {
  u64 b[ROWS];
  sow(b, soup);
  for (int y = 24; y < 40; y++) {
    for (int x = 24; x < 40; x++) putchar(b[y] >> x & 1 ? 'o' : '.');
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  int soups = argc > 1 ? atoi(argv[1]) : 100;
  int record = -1, champion = 0;
  long ash = 0;

  for (int i = 0; i < soups; i++) {
    struct find f = simmer(i);
    by_period[f.period]++;
    ash += f.pop;
    if (!f.period) continue;
    if (f.life > 4000 || f.period > 2) keep(f);
    if (f.life > record) {
      record = f.life;
      champion = i;
      printf("new record! soup %d lasts %d generations\n", i, record);
    }
  }

  printf("%d soups, %ld cells of ash, %d keepers\n", soups, ash, nfinds);
  for (int p = 0; p <= MEMORY; p++)
    if (by_period[p]) printf("  period %2d: %d\n", p, by_period[p]);
  for (int i = 0; i < nfinds && i < 30; i++)
    printf("  #%d life %d p%d pop %d\n", finds[i].soup, finds[i].life,
           finds[i].period, finds[i].pop);
  draw(champion);
  free(finds);
  return 0;
}
