/* Marks that look like stamps, but where what an earlier iteration left does count.
 * args: 3000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 512 };
static unsigned char wrapping[CELLS];
static int booked[CELLS], looked_at[CELLS];
static struct {
  short narrow;
  long wide;
} mixed[CELLS];

static unsigned spread(unsigned x) {
  for (int k = 0; k < 40; k++)
    x = (x ^ x >> 13) * 2654435761u + 1;
  return x >> 8;
}

int main(int argc, char **argv) {
  int rounds = atoi(argv[argc - 1]);
  long wraps = 0, bookings = 0, looks = 0, both = 0;
  unsigned char epoch = 0;
  for (int i = 0; i < rounds; i++) { /* under test */
    epoch++;
    for (int k = 0; k < 4; k++) {
      unsigned at = spread(4 * i + k) % CELLS;
      if (wrapping[at] != epoch)
        wrapping[at] = epoch, wraps += at;
    }
  }
  for (int i = 0; i < rounds; i++) { /* under test */
    if (booked[i % CELLS] == i)
      bookings += i;
    if (spread(i) % 16 == 0)
      booked[(i + 90) % CELLS] = i + 90;
  }
  for (int i = 0; i < rounds; i++) { /* hot */
    unsigned at = spread(i) % CELLS;
    if (looked_at[at] != i)
      looks += at % 32 == 0 ? looked_at[spread(i + rounds) % 2 == 0 ? at : 0] : 1;
    looked_at[spread(at) % 2 == 0 ? at : 1] = i;
  }
  for (int i = 0; i < rounds; i++) { /* under test */
    unsigned at = spread(i) % 8;
    both += (mixed[at].narrow == i) * i + (mixed[at].wide == i + 100000L) * 3 * i;
    if (i % 100 == 0)
      mixed[at].narrow = i + 70, mixed[7 - at].wide = i + 100075L;
  }
  printf("%ld %ld %ld %ld\n", wraps, bookings, looks, both);
  return 0;
}
