/* Handing over: each record's costly key is stored, and then compared with earlier keys in a table.
 * args: 6000 2000
 * quick: 150 40
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 48, SLOTS = 64 };

struct record {
  unsigned *key;
  int twin;
};
struct link {
  int record;
  struct link *next;
};
static struct link *slots[SLOTS];

static unsigned *key_of(unsigned seed, int rounds) {
  unsigned *key = calloc(WIDTH, sizeof *key);
  for (int r = 0; r < rounds; r++)
    for (int k = 0; k < WIDTH; k++)
      key[k] = (key[k] * 31 + key[(k + r) % WIDTH] + seed + k) % 1000003;
  return key;
}

int main(int argc, char **argv) {
  int count = atoi(argv[argc - 2]), rounds = atoi(argv[argc - 1]);
  struct record *records = calloc(count, sizeof *records);
  for (int i = 0; i < count; i++) { /* hot */
    records[i].key = key_of(i % 97, rounds);
    struct link **slot = &slots[records[i].key[0] % SLOTS];
    for (struct link *each = *slot; each; each = each->next)
      if (records[each->record].key[7] == records[i].key[7])
        records[i].twin = each->record;
    struct link *added = malloc(sizeof *added);
    *added = (struct link){i, *slot};
    *slot = added;
  }
  long total = 0;
  for (int i = 0; i < count; i++)
    total = total * 3 % 1000003 + records[i].twin + records[i].key[i % WIDTH];
  printf("%ld\n", total);
  return 0;
}
