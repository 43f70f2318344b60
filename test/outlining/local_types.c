/*
 * Types that a task must rebuild: hidden, anonymous, self-referential, over-aligned, of variable
 * length, and sized by expressions that mean something else in another function.
 */
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#define N 60

static unsigned long out[N];

static unsigned long churn(unsigned long v) {
  for (int k = 0; k < 3000; k++)
    v = v * 6364136223846793005ul + (v >> 40) + 1;
  return v;
}

static void show(const char *name) {
  unsigned long digest = 0;
  for (int i = 0; i < N; i++)
    digest = digest * 31 + out[i];
  printf("%s %lu\n", name, digest);
}

typedef short unit;
struct node {
  char tag[3];
};
static struct {
  struct {
    long weight;
  } parts[2];
} nameless = {{{5}, {6}}};

static void hidden(void) {
  unit narrow = 3;
  struct node outer = {"ab"};
  typedef long unit;
  struct node {
    struct link *next;
    unit value;
  };
  struct link {
    struct node target;
  } chain = {{NULL, 9}};
  struct node inner = {&chain, 4};
  __auto_type part = &nameless.parts[1];
  {
    char chain = 2;
    struct link {
      int other[5];
    };
    for (int i = 0; i < N; i++) /* hot */
      out[i] = churn(i + sizeof narrow + sizeof(unit) * 10 + sizeof outer * 100 + chain +
                     sizeof(struct link) + inner.next->target.value + part->weight +
                     _Generic(narrow, short: 1000, default: 0));
  }
  show("hidden");
}

static void layouts(void) {
  long sizes[7];
  typedef unsigned __attribute__((aligned(1), may_alias)) loose;
  typedef int lanes __attribute__((vector_size(sizeof sizes / 7 * 2)));
  enum __attribute__((packed)) small { LOW = -2, HIGH = sizeof sizes };
  enum { HUGE = 1ul << 40, WIDTH = 37 };
  struct record {
    char bytes[sizeof sizes];
    enum small level;
    unsigned flag : sizeof *sizes - 3, : 0, more : 7;
    union {
      _Alignas(32) float real;
      struct __attribute__((packed)) {
        char first;
        int second;
      };
    };
    unsigned long (*step)(unsigned long);
  } sample = {"abcdefgh", HIGH, 3, 99, {.second = 77}, churn};
  struct __attribute__((aligned(128))) wide {
    int value;
  } far = {8};
  loose *unaligned = (loose *)(sample.bytes + 1);
  lanes four = {1, 2, 3, 4};
  _Complex double turn = 2;
  for (int i = 0; i < N; i++) { /* hot */
    struct record copy = sample;
    unsigned _BitInt(WIDTH) clipped = churn(i);
    copy.more += i;
    out[i] = copy.step(copy.more + copy.second + copy.level + *unaligned + (four * i)[3] + clipped +
                       offsetof(struct record, second) + __alignof__(copy.real) + sizeof(enum small) +
                       offsetof(struct { char first; __typeof__(far) last; }, last) +
                       far.value + __alignof__(far) + HUGE + LOW + (long)__real__ turn);
  }
  show("layouts");
}

static void variable(int rows, int columns, ...) {
  typedef int row[columns];
  typedef row *rowPointer;
  int (*cube)[rows][columns + 1] = calloc(N, sizeof *cube);
  row(*unset)[rows];
  va_list rest;
  va_start(rest, columns);
  rowPointer flat = calloc(N, sizeof(row));
  columns = 1;
  for (int i = 0; i < N; i++) { /* hot */
    row scratch;
    rowPointer mine = flat + i;
    scratch[2] = cube[i][1][3] = (*mine)[1] = i;
    unset = NULL;
    out[i] = churn(sizeof scratch + sizeof *cube + sizeof *unset + sizeof rest + scratch[2]);
  }
  va_end(rest);
  printf("%d %d\n", cube[7][1][3], flat[9][1]);
  show("variable");
}

static void packing(void) {
#pragma pack(push, 2)
  struct before {
    char tag;
    long value;
  };
  for (int i = 0; i < N; i++) { /* hot */
    struct first {
      char tag;
      long value;
    };
#pragma pack(pop)
    struct second {
      char tag;
      long value;
    };
#pragma pack(4)
    out[i] = churn(i + sizeof(struct before) + 100 * sizeof(struct first) +
                   10000 * sizeof(struct second));
  }
  show("packing");
}

struct after {
  char tag;
  long value;
};

int main(int argc, char **argv) {
  hidden();
  layouts();
  variable(argc + 2, argc + 4);
  packing();
  printf("%zu\n", sizeof(struct after));
  return 0;
}
