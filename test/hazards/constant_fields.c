/* Fields of local structs that are set to constants once, as far as plain stores show. Some also
 * change through a library call, a copy, a byte or a callee.
 * expect: parallel
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct setup {
  unsigned (*mix)(unsigned);
  int fixed, scanned, piped, copied, poked, passed;
};

static unsigned stir(unsigned v) { return v * 2654435761u + (v >> 13); }
__attribute__((noinline)) static void raise_to(int *field, int value) { *field = value; }

__attribute__((noinline)) static unsigned run(const struct setup *s, unsigned v) {
  int rounds = s->fixed + s->scanned + s->piped + s->copied + s->poked + s->passed;
  for (int k = 0; k < 40 * rounds; k++)
    v = s->mix(v);
  return v;
}

int main(int argc, char **argv) {
  struct setup s = {stir, 1, 2, 3, 4, 5, 6};
  int ends[2], sent = 30 + argc;
  if (pipe(ends) != 0 || write(ends[1], &sent, sizeof sent) < 0 ||
      read(ends[0], &s.piped, sizeof s.piped) < 0 || sscanf("20", "%d", &s.scanned) != 1)
    return 1;
  memcpy(&s.copied, &sent, argc < 9 ? sizeof sent : 1);
  *(char *)&s.poked = 9;
  for (int i = 0; i < 600; i++) { /* hot */
    if (i == 300)
      raise_to(&s.passed, 7);
    printf("%u\n", run(&s, i));
  }
  return 0;
}
