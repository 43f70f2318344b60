/* Lift of a tapered, swept glider wing by the vortex lattice method.  The dense
 * influence matrix is LU-factored with row pivoting, then solved for 3 angles.
 * args: 120 16
 * quick: 70 11
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define PI   3.14159265358979323846
#define SPAN 15.0

static double *vector(int n)
{
  double *v = (double *) calloc(n, sizeof(double));
  if (!v) { fprintf(stderr, "allocation failure\n"); exit(1); }
  return v;
}

static double **matrix(int n)
{
  int i;
  double **m = (double **) malloc(n * sizeof(double *));
  if (!m) { fprintf(stderr, "allocation failure\n"); exit(1); }
  for (i = 0; i < n; i++) m[i] = vector(n);
  return m;
}

static double chord(double y) { return 1.0 - 0.55 * fabs(2.0 * y / SPAN); }
static double xat(double y, double frac) { return 0.08 * fabs(y) + frac * chord(y); }

/* upwash at (x,y) from a unit horseshoe vortex bound between points a and b */
static double horseshoe(double x, double y, double xa, double ya, double xb, double yb)
{
  double ax = x - xa, ay = y - ya, bx = x - xb, by = y - yb;
  double ra = sqrt(ax*ax + ay*ay), rb = sqrt(bx*bx + by*by);
  double cross = ax*by - bx*ay, w = 0.0;

  if (fabs(cross) > 1e-12)
    w = ((xb-xa) * (ax/ra - bx/rb) + (yb-ya) * (ay/ra - by/rb)) / cross;
  w += (1.0 + bx/rb) / by - (1.0 + ax/ra) / ay;
  return w / (4.0 * PI);
}

static void factor(double **a, int n, int *perm)
{
  int i, j, k, p;
  double *row, f;

  for (i = 0; i < n; i++) perm[i] = i;
  for (k = 0; k < n; k++) {
    p = k;
    for (i = k + 1; i < n; i++)
      if (fabs(a[i][k]) > fabs(a[p][k])) p = i;
    if (a[p][k] == 0.0) { fprintf(stderr, "singular matrix\n"); exit(1); }
    if (p != k) {
      row = a[p]; a[p] = a[k]; a[k] = row;
      j = perm[p]; perm[p] = perm[k]; perm[k] = j;
    }
    for (i = k + 1; i < n; i++) {
      f = a[i][k] /= a[k][k];
      for (j = k + 1; j < n; j++)
        a[i][j] -= f * a[k][j];
    }
  }
}

static void solve(double **a, int n, int *perm, double *b, double *x)
{
  int i, j;
  double s;

  for (i = 0; i < n; i++) {
    s = b[perm[i]];
    for (j = 0; j < i; j++) s -= a[i][j] * x[j];
    x[i] = s;
  }
  for (i = n - 1; i >= 0; i--) {
    s = x[i];
    for (j = i + 1; j < n; j++) s -= a[i][j] * x[j];
    x[i] = s / a[i][i];
  }
}

int main(int argc, char **argv)
{
  int ns = argc > 1 ? atoi(argv[1]) : 120;
  int nc = argc > 2 ? atoi(argv[2]) : 16;
  int n, i, j, deg, *perm;
  unsigned int lcg = 4711;
  double **a, *xa, *xb, *xc, *yc, *slope, *rhs, *gam, dy, cl, check = 0.0;

  if (ns < 2 || nc < 1) { fprintf(stderr, "usage: wing_lattice nspan nchord\n"); return 1; }
  n = ns * nc;
  dy = SPAN / ns;
  a = matrix(n);
  xa = vector(n); xb = vector(n); xc = vector(n); yc = vector(n);
  slope = vector(n); rhs = vector(n); gam = vector(n);
  perm = (int *) malloc(n * sizeof(int));
  if (!perm) return 1;

  for (i = 0; i < n; i++) {
    double bound = (i % nc + 0.25) / nc, ctrl = (i % nc + 0.75) / nc;
    yc[i] = -0.5 * SPAN + (i / nc + 0.5) * dy;
    xa[i] = xat(yc[i] - 0.5 * dy, bound);
    xb[i] = xat(yc[i] + 0.5 * dy, bound);
    xc[i] = xat(yc[i], ctrl);
    lcg = lcg * 1664525u + 1013904223u;      /* waviness of the skin */
    slope[i] = 0.12 * (1.0 - 2.0 * ctrl) + 0.002 * ((lcg >> 16) / 65536.0 - 0.5);
  }
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      a[i][j] = horseshoe(xc[i], yc[i], xa[j], yc[j] - 0.5 * dy, xb[j], yc[j] + 0.5 * dy);

  factor(a, n, perm);

  for (deg = 0; deg <= 6; deg += 3) {
    for (i = 0; i < n; i++) rhs[i] = slope[i] - deg * PI / 180.0;
    solve(a, n, perm, rhs, gam);
    cl = 0.0;
    for (i = 0; i < n; i++) {
      cl += 2.0 * gam[i] * dy / (0.725 * SPAN);
      check += gam[i] * (1 + i % 7);
    }
    printf("alpha %d deg   CL %.5f\n", deg, cl);
  }
  printf("%d panels, checksum %.6f\n", n, check);

  for (i = 0; i < n; i++) free(a[i]);
  free(a); free(xa); free(xb); free(xc); free(yc);
  free(slope); free(rhs); free(gam); free(perm);
  return 0;
}
