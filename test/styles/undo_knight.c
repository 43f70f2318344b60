/* Mark and unmark: counts knight's paths on a board that is a field of a struct.
 * args: 13
 * quick: 6
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

struct search {
  char seen[6][6];
  unsigned long paths;
};

static void extend(struct search *s, int x, int y, int left) {
  static const int dx[] = {1, 2, 2, 1, -1, -2, -2, -1}, dy[] = {2, 1, -1, -2, -2, -1, 1, 2};
  if (x < 0 || y < 0 || x > 5 || y > 5 || s->seen[x][y])
    return;
  if (left == 0) {
    s->paths++;
    return;
  }
  s->seen[x][y] = 1;
  for (int move = 0; move < 8; move++)
    extend(s, x + dx[move], y + dy[move], left - 1);
  s->seen[x][y] = 0;
}

int main(int argc, char **argv) {
  struct search *s = calloc(1, sizeof *s);
  for (int start = 0; start < 36; start++) /* under test */
    extend(s, start / 6, start % 6, atoi(argv[argc - 1]));
  printf("%lu\n", s->paths);
  return 0;
}
