/* Append: matches go to a growing array, with a running total beside each.
 * args: 60000
 * quick: 2500
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

struct vector {
  long *items;
  int count, capacity;
};

static void push(struct vector *v, long item) {
  if (v->count == v->capacity) {
    v->capacity = v->capacity ? 2 * v->capacity : 4;
    v->items = realloc(v->items, v->capacity * sizeof *v->items);
    if (!v->items)
      abort();
  }
  v->items[v->count++] = item;
}

int main(int argc, char **argv) {
  struct vector abundant = {0};
  long excess = 0;
  int limit = atoi(argv[argc - 1]);
  for (int n = 2; n < limit; n++) { /* under test */
    int sum = 0;
    for (int d = 1; d <= n / 2; d++)
      sum += n % d ? 0 : d;
    if (sum > n)
      push(&abundant, excess += sum - n);
  }
  for (int i = 0; i < abundant.count; i += 50)
    printf("%ld\n", abundant.items[i]);
  free(abundant.items);
  return 0;
}
