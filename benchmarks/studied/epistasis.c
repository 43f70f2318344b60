/* Scans all pairs of genetic markers for interactions in a case-control study.
 * args: 1370 2000
 * quick: 300 1000
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define MISSING 3
#define REPORT  28.0   /* interaction statistic needed to be listed */

int nsnp, nind;
char **geno;           /* geno[snp][person] = copies of the minor allele */
char *affected;
double *single;        /* one-marker G statistic */
int tab[2][4][4];
long seed = 20011;

struct pair { int a, b; double g; struct pair *next; } *hits;

void fatal(char *msg)
{ fprintf(stderr, "ERROR: %s\n", msg);
  exit(1);
}

double unif(void)
{ seed = seed * 48271 % 2147483647;
  return seed / 2147483647.0;
}

char **cmatrix(int rows, int cols)
{ char **m;
  int i;

  if (!(m = malloc(rows * sizeof(char *)))) fatal("out of memory");
  for (i = 0; i < rows; i++)
    if (!(m[i] = malloc(cols))) fatal("out of memory");
  return m;
}

/* Two loci raise the risk when exactly one of them is heterozygous. */
void simulate(int ca, int cb)
{ int s, i;
  double maf;

  for (s = 0; s < nsnp; s++)
  { maf = (s == ca || s == cb) ? 0.5 : 0.1 + 0.4 * unif();
    for (i = 0; i < nind; i++)
    { geno[s][i] = unif() < maf;
      geno[s][i] += unif() < maf;
      if (unif() < 0.01) geno[s][i] = MISSING;
    }
  }
  for (i = 0; i < nind; i++)
    affected[i] = unif() < ((geno[ca][i] == 1) != (geno[cb][i] == 1) ? 0.62 : 0.38);
}

void crosstab(int a, int b)
{ int i, j;

  for (i = 0; i < 4; i++)
    for (j = 0; j < 4; j++)
      tab[0][i][j] = tab[1][i][j] = 0;
  for (i = 0; i < nind; i++)
    tab[(int)affected[i]][(int)geno[a][i]][(int)geno[b][i]]++;
}

/* Likelihood ratio test of status against genotype, leaving out missing calls. */
double gtest(void)
{ int i, j, k, n[2] = {0, 0};
  double e, g = 0;

  for (k = 0; k < 2; k++)
    for (i = 0; i < 3; i++)
      for (j = 0; j < 3; j++) n[k] += tab[k][i][j];
  for (k = 0; k < 2; k++)
    for (i = 0; i < 3; i++)
      for (j = 0; j < 3; j++)
      { if (tab[k][i][j] == 0) continue;
        e = (double)(tab[0][i][j] + tab[1][i][j]) * n[k] / (n[0] + n[1]);
        g += tab[k][i][j] * log(tab[k][i][j] / e);
      }
  return 2 * g;
}

int main(int argc, char **argv)
{ int a, b, bin;
  long hist[16] = {0}, ntest = 0;
  double g, sum = 0;
  struct pair *p;

  if (argc != 3) fatal("usage: epistasis markers individuals");
  nsnp = atoi(argv[1]);
  nind = atoi(argv[2]);
  if (nsnp < 10 || nind < 50) fatal("need at least 10 markers and 50 individuals");
  geno = cmatrix(nsnp, nind);
  affected = malloc(nind);
  single = malloc(nsnp * sizeof(double));
  if (!affected || !single) fatal("out of memory");
  simulate(nsnp / 5, 2 * nsnp / 3);

  for (a = 0; a < nsnp; a++)
  { crosstab(a, a);
    single[a] = gtest();
  }

  for (a = 0; a < nsnp - 1; a++)
    for (b = a + 1; b < nsnp; b++)
    { crosstab(a, b);
      g = gtest() - single[a] - single[b];
      sum += g;
      ntest++;
      bin = g < 0 ? 0 : (int)(g / 2);
      hist[bin > 15 ? 15 : bin]++;
      if (g > REPORT)
      { if (!(p = malloc(sizeof *p))) fatal("out of memory");
        p->a = a; p->b = b; p->g = g;
        p->next = hits;
        hits = p;
      }
    }

  printf("%ld pairs tested, inflation factor %.4f\n", ntest, sum / ntest / 4);
  for (bin = 0; bin < 16; bin++)
    printf("  G from %2d: %ld\n", 2 * bin, hist[bin]);
  for (p = hits; p; p = p->next)   /* chi-square tail, 4 d.f. */
    printf("snp%-5d x snp%-5d G = %7.2f  p = %.2e\n", p->a, p->b, p->g,
           exp(-p->g / 2) * (1 + p->g / 2));
  return 0;
}
