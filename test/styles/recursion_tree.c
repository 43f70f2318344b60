/* A tree walk that updates each node, counts in a global and prints now and then.
 * args: 16 12000
 * quick: 9 200
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

struct node {
  unsigned long key, digest;
  struct node *left, *right;
};
static long visited;

static struct node *build(int depth) {
  struct node *n = calloc(1, sizeof *n);
  n->key = rand();
  if (depth > 0) {
    n->left = build(depth - 1);
    n->right = build(depth - 1 - (depth > 1 && n->key % 8 == 0));
  }
  return n;
}

static void digest(struct node *n, int rounds) {
  if (!n)
    return;
  unsigned long x = n->key;
  for (int i = 0; i < rounds; i++)
    x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9u + 1;
  n->digest = x;
  visited++;
  if (x % 97 == 0)
    printf("%lx\n", x);
  digest(n->left, rounds);
  digest(n->right, rounds); /* under test */
}

int main(int argc, char **argv) {
  struct node *root = build(atoi(argv[1]));
  digest(root, atoi(argv[2]));
  printf("%ld %lx\n", visited, root->right->left->digest);
  return 0;
}
