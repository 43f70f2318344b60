/*
 * Values that depend on the place: statics inside a nest, constants, sizes that only the optimizer
 * knows, the lines of a loop's header, and variables that seem to be overwritten and are not.
 */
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

static const void *table_of_last_call;

static void statics(int rounds) {
  for (int round = 0; round < rounds; round++) { /* hot */
    static unsigned long rounds_done = 5;
    rounds_done++;
    for (int i = 0; i < N; i++) {
      static const int table[] = {3, 1, 4}, *const middle = table + 1;
      static unsigned long calls, *counter = &calls;
      *counter += i % 20 == 0;
      out[i] += churn(rounds_done + calls + middle[i % 2] + (table_of_last_call == table));
      if (i == N - 1)
        table_of_last_call = table;
    }
  }
  show(__func__);
}

static void constants(void) {
  const int width = 4;
  static const long lowest = -9223372036854775807L - 1;
  const double third = 1.0 / 3;
  const long double fine = 0.1L;
  const struct {
    int rows, columns;
  } shape = {2, 3};
  for (int i = 0; i < N; i++) { /* hot */
    static const int twice = width * 2;
    int cells[width];
    cells[1] = sizeof cells + twice;
    switch (i % 5) {
    case width:
      cells[1] += shape.rows;
    case shape.columns:
      cells[1] += third * i * 1e6 + fine * 1e7;
    }
    out[i] = churn(cells[1] + lowest);
  }
  show(__func__);
}

static void queries(void) {
  char *block = malloc(100);
  struct {
    char name[12];
    int rest[5];
  } entry = {"x"};
  int known = 7;
  for (int i = __builtin_LINE() % 2; i < N - __builtin_LINE() % 2; /* hot */
       i += 1 + __builtin_LINE() % 2)
    out[i] = churn(i + __builtin_object_size(block, 0) + __builtin_object_size(entry.name, 1) * 100 +
                   __builtin_dynamic_object_size(block + known, 0) + entry.name[i % 12] +
                   __builtin_constant_p(known) * 1000 + __builtin_constant_p(out[i]));
  free(block);
  show(__func__);
}

static size_t room(const char *start) { return __builtin_dynamic_object_size(start, 0); }

/* Only the original can answer this one. */
static void moving_query(void) {
  char line[80] = "";
  for (int i = 0; i < N; i++)
    out[i] = churn(room(line + i));
  show(__func__);
}

static void unevaluated(void) {
  int seen = 1, length = 2;
  for (int i = 0; i < N; i++) { /* hot */
    char(*rows)[length] = 0;
    _Generic(seen = 0, default: 0);
    (void)__builtin_constant_p(seen = 0);
    out[i] = churn(seen + sizeof *rows + N /* moves what follows */ + __builtin_COLUMN());
    if (i % 16 == 0)
      seen = i;
    length = 2 + i / 20;
  }
  show(__func__);
}

int main(int argc, char **argv) {
  statics(argc + 20);
  statics(argc);
  constants();
  queries();
  moving_query();
  unevaluated();
  return 0;
}
