/* Fits branch lengths and kappa of a phylogeny by maximum likelihood under K80 with rate variation.
 * args: 20 3000 2
 * quick: 8 1800 1
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define MAXTAXA 128
#define NCAT 4
#define NSECTIONS 7

typedef struct node {
  struct node *left, *right;
  char *seq;                  /* bases A,G,C,T coded 0..3 */
  double blen, trueblen;
  double P[NCAT][4][4];       /* transition probabilities on the branch above */
  double cond[NCAT][4];       /* conditional likelihoods at the current site */
} NODE;

NODE nodes[2*MAXTAXA], *root;
int ntaxa, nnodes, nsites, nevals;
double kappa;
double *sitelnl;
/* discrete gamma, alpha = 0.5 */
double catrate[NCAT] = {0.0334, 0.2519, 0.8203, 2.8944};
long long seed = 19810;

void fatal(const char *msg)
{
  fprintf(stderr, "phylo: %s\n", msg);
  exit(1);
}

double uniform(void)
{
  seed = seed * 48271 % 2147483647;
  return seed / 2147483647.0;
}

void setpmatrix(NODE *p)
{
  int c, i, j;
  double d, e1, e2;

  for (c = 0; c < NCAT; c++) {
    d = p->blen * catrate[c] / (kappa + 2);
    e1 = exp(-4 * d);
    e2 = exp(-2 * d * (kappa + 1));
    for (i = 0; i < 4; i++)
      for (j = 0; j < 4; j++) {
        if (i == j)          p->P[c][i][j] = .25 + .25*e1 + .5*e2;
        else if (i/2 == j/2) p->P[c][i][j] = .25 + .25*e1 - .5*e2;
        else                 p->P[c][i][j] = .25 - .25*e1;
      }
  }
}

/* join random pairs of lineages until one is left */
void randomtree(void)
{
  NODE *pool[MAXTAXA], *p;
  int i, n = ntaxa;

  for (i = 0; i < n; i++) pool[i] = &nodes[i];
  nnodes = n;
  while (n > 1) {
    p = &nodes[nnodes++];
    i = (int)(uniform() * n);
    p->left = pool[i];
    pool[i] = pool[--n];
    i = (int)(uniform() * n);
    p->right = pool[i];
    pool[i] = p;
  }
  root = pool[0];
  for (i = 0; i < nnodes; i++) {
    nodes[i].blen = nodes[i].trueblen = 0.02 + 0.25 * uniform();
    setpmatrix(&nodes[i]);
    if (i < ntaxa && (nodes[i].seq = malloc(nsites)) == NULL) fatal("no memory");
  }
}

void evolve(NODE *p, int site, int cat, int from)
{
  double u = uniform();
  int to;

  for (to = 0; to < 3; to++)
    if ((u -= p->P[cat][from][to]) < 0) break;
  if (p->left == NULL)
    p->seq[site] = (char)to;
  else {
    evolve(p->left, site, cat, to);
    evolve(p->right, site, cat, to);
  }
}

/* Felsenstein's pruning for one site */
void prune(NODE *p, int site)
{
  int c, i, j;
  double a, b;

  if (p->left == NULL) {
    for (c = 0; c < NCAT; c++)
      for (i = 0; i < 4; i++) p->cond[c][i] = (p->seq[site] == i);
    return;
  }
  prune(p->left, site);
  prune(p->right, site);
  for (c = 0; c < NCAT; c++)
    for (i = 0; i < 4; i++) {
      a = b = 0;
      for (j = 0; j < 4; j++) {
        a += p->left->P[c][i][j] * p->left->cond[c][j];
        b += p->right->P[c][i][j] * p->right->cond[c][j];
      }
      p->cond[c][i] = a * b;
    }
}

double loglike(void)
{
  int s, c, i;
  double like, lnl = 0;

  nevals++;
  for (i = 0; i < nnodes; i++) setpmatrix(&nodes[i]);
  for (s = 0; s < nsites; s++) {
    prune(root, s);
    like = 0;
    for (c = 0; c < NCAT; c++)
      for (i = 0; i < 4; i++) like += root->cond[c][i];
    sitelnl[s] = log(like / (4 * NCAT));
    lnl += sitelnl[s];
  }
  return lnl;
}

/* golden section search on one parameter, leaving the best value in *x */
void optimize(double *x, double lo, double hi)
{
  const double g = 0.6180339887;
  double x1 = hi - g*(hi - lo), x2 = lo + g*(hi - lo), f1, f2;
  int it;

  *x = x1; f1 = loglike();
  *x = x2; f2 = loglike();
  for (it = 0; it < NSECTIONS; it++) {
    if (f1 > f2) {
      hi = x2; x2 = x1; f2 = f1;
      *x = x1 = hi - g*(hi - lo);
      f1 = loglike();
    } else {
      lo = x1; x1 = x2; f1 = f2;
      *x = x2 = lo + g*(hi - lo);
      f2 = loglike();
    }
  }
  *x = f1 > f2 ? x1 : x2;
}

void newick(NODE *p)
{
  if (p->left) {
    putchar('('); newick(p->left);
    putchar(','); newick(p->right);
    putchar(')');
  } else
    printf("t%d", (int)(p - nodes) + 1);
  if (p != root) printf(":%.4f", p->blen);
}

int main(int argc, char **argv)
{
  int i, r, rounds, cat, worst = 0;
  double err = 0;

  if (argc < 4) fatal("usage: phylo taxa sites rounds");
  ntaxa = atoi(argv[1]); nsites = atoi(argv[2]); rounds = atoi(argv[3]);
  if (ntaxa < 3 || ntaxa > MAXTAXA || nsites < 1) fatal("bad dimensions");
  if ((sitelnl = malloc(nsites * sizeof(double))) == NULL) fatal("no memory");

  kappa = 4;
  randomtree();
  for (i = 0; i < nsites; i++) {
    cat = (int)(uniform() * NCAT);
    evolve(root, i, cat, (int)(uniform() * 4));
  }
  printf("lnL at true values %.3f\n", loglike());

  kappa = 2;
  for (i = 0; i < nnodes; i++) nodes[i].blen = 0.1;
  for (r = 1; r <= rounds; r++) {
    optimize(&kappa, kappa / 3, kappa * 3);
    for (i = 0; i < nnodes - 1; i++)
      optimize(&nodes[i].blen, nodes[i].blen / 4, nodes[i].blen * 3);
    printf("round %d  lnL %.3f  kappa %.4f\n", r, loglike(), kappa);
  }

  newick(root);
  printf(";\n");
  for (i = 0; i < nnodes - 1; i++) err += fabs(nodes[i].blen - nodes[i].trueblen);
  for (i = 1; i < nsites; i++)
    if (sitelnl[i] < sitelnl[worst]) worst = i;
  printf("mean branch error %.5f, least likely site %d (%.3f), %d evaluations\n",
         err / (nnodes - 1), worst + 1, sitelnl[worst], nevals);
  for (i = 0; i < ntaxa; i++) free(nodes[i].seq);
  free(sitelnl);
  return 0;
}
