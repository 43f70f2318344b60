/* Builds first-arrival P travel-time tables for a line of shots by tracing ray fans through a 2-D crustal model.
 * args: 64 1000
 * quick: 10 260
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define NX     401        /* model nodes along the profile */
#define NZ     121        /* model nodes in depth          */
#define H      0.5        /* node spacing, km              */
#define NREC   100        /* receivers                     */
#define DREC   2.0        /* receiver spacing, km          */
#define DT     0.02       /* integration step, s           */
#define MAXSTP 3000
#define NOPICK 9999.0
#define PI     3.14159265358979323846

static double **vel;      /* km/s                          */
static int    **hits;     /* ray coverage of each cell     */
static double  *xend, *tend;  /* where and when each ray of the fan emerges */
static long     nlost;

static void *need(size_t n, size_t size)
{
   void *p = calloc(n, size);
   if (p == NULL) { fprintf(stderr, "raytab: no memory\n"); exit(1); }
   return p;
}

static double **dmatrix(int nr, int nc)
{
   double **m = need(nr, sizeof(double *));
   int i;
   m[0] = need((size_t)nr*nc, sizeof(double));
   for (i = 1; i < nr; i++) m[i] = m[i-1] + nc;
   return m;
}

/* Gradient crust with a sedimentary basin, a slow body and a dipping Moho. */
static void model(void)
{
   int i, k;
   double x, z, moho, base, v;

   for (k = 0; k < NZ; k++)
      for (i = 0; i < NX; i++) {
         x = i*H;  z = k*H;
         moho = 28.0 + 0.04*x + 1.5*sin(x/17.0);
         base = 1.0 + 4.0*exp(-pow((x-70.0)/25.0, 2));
         v  = 5.6 + 0.035*z;
         v -= 0.9*(1.0 - tanh((z-base)/1.5));
         v += 0.6*(1.0 + tanh((z-moho)/2.0));
         v -= 0.5*exp(-pow((x-135.0)/12.0, 2) - pow((z-12.0)/4.0, 2));
         vel[k][i] = v;
      }
}

/* Bilinear velocity and its gradient; edge cells are extrapolated. */
static void velat(double x, double z, double *v, double *vx, double *vz)
{
   int i = (int)(x/H), k = (int)(z/H);
   double a, b, top, bot;

   if (i < 0) i = 0; else if (i > NX-2) i = NX-2;
   if (k < 0) k = 0; else if (k > NZ-2) k = NZ-2;
   a = x/H - i;  b = z/H - k;
   top = vel[k][i]   + a*(vel[k][i+1]   - vel[k][i]);
   bot = vel[k+1][i] + a*(vel[k+1][i+1] - vel[k+1][i]);
   *v  = top + b*(bot - top);
   *vz = (bot - top)/H;
   *vx = ((1-b)*(vel[k][i+1] - vel[k][i]) + b*(vel[k+1][i+1] - vel[k+1][i]))/H;
}

/* Ray equations for y = (x, z, px, pz) with time as the parameter. */
static void derivs(const double y[], double dy[])
{
   double v, vx, vz;
   velat(y[0], y[1], &v, &vx, &vz);
   dy[0] = v*v*y[2];
   dy[1] = v*v*y[3];
   dy[2] = -vx/v;
   dy[3] = -vz/v;
}

static void step(double y[], void (*f)(const double [], double []))
{
   double k1[4], k2[4], k3[4], k4[4], w[4];
   int j;

   f(y, k1);  for (j = 0; j < 4; j++) w[j] = y[j] + 0.5*DT*k1[j];
   f(w, k2);  for (j = 0; j < 4; j++) w[j] = y[j] + 0.5*DT*k2[j];
   f(w, k3);  for (j = 0; j < 4; j++) w[j] = y[j] + DT*k3[j];
   f(w, k4);
   for (j = 0; j < 4; j++) y[j] += DT*(k1[j] + 2*k2[j] + 2*k3[j] + k4[j])/6;
}

/* Returns 1 if the ray comes back to the surface. */
static int shoot(double xs, double angle, double *xe, double *te)
{
   double y[4], v, vx, vz, x0, z0, f;
   int n;

   y[0] = xs;  y[1] = 0.05;
   velat(y[0], y[1], &v, &vx, &vz);
   y[2] = sin(angle)/v;  y[3] = cos(angle)/v;
   for (n = 0; n < MAXSTP; n++) {
      x0 = y[0];  z0 = y[1];
      step(y, derivs);
      if (y[1] < 0.0) {
         f = z0/(z0 - y[1]);
         *xe = x0 + f*(y[0] - x0);
         *te = (n + f)*DT;
         return 1;
      }
      if (y[0] < 0.0 || y[0] >= (NX-1)*H || y[1] >= (NZ-1)*H) break;
      hits[(int)(y[1]/H)][(int)(y[0]/H)]++;
   }
   return 0;
}

/* Interpolate between neighbouring rays, keeping the earliest branch. */
static void pick(int nray, double t[])
{
   int j, r;
   double xr, dx, f, tr;

   for (r = 0; r < NREC; r++) t[r] = NOPICK;
   for (j = 1; j < nray; j++) {
      if (tend[j-1] == NOPICK || tend[j] == NOPICK) continue;
      dx = xend[j] - xend[j-1];
      if (dx == 0.0 || fabs(dx) > 25.0) continue;
      for (r = 0; r < NREC; r++) {
         xr = (r + 0.5)*DREC;
         f  = (xr - xend[j-1])/dx;
         if (f < 0.0 || f > 1.0) continue;
         tr = tend[j-1] + f*(tend[j] - tend[j-1]);
         if (tr < t[r]) t[r] = tr;
      }
   }
}

int main(int argc, char *argv[])
{
   int nshot, nray, is, j, r, i, k, npick, lit;
   double **tt, xs, angle, sum, tmax;
   long samples;

   if (argc < 3 || (nshot = atoi(argv[1])) < 1 || (nray = atoi(argv[2])) < 2) {
      fprintf(stderr, "usage: raytab nshot nray\n");
      return 1;
   }
   vel  = dmatrix(NZ, NX);
   tt   = dmatrix(nshot, NREC);
   hits = need(NZ, sizeof(int *));
   for (k = 0; k < NZ; k++) hits[k] = need(NX, sizeof(int));
   xend = need(nray, sizeof(double));
   tend = need(nray, sizeof(double));
   model();

   for (is = 0; is < nshot; is++) {
      xs = (is + 0.5)*(NX-1)*H/nshot;
      for (j = 0; j < nray; j++) {
         angle = (-80.0 + 160.0*j/(nray-1))*PI/180.0;
         if (!shoot(xs, angle, &xend[j], &tend[j])) {
            tend[j] = NOPICK;
            nlost++;
         }
      }
      pick(nray, tt[is]);
   }

   printf(" SHOT  PICKS   MEAN T    MAX T\n");
   for (is = 0; is < nshot; is++) {
      npick = 0;  sum = tmax = 0.0;
      for (r = 0; r < NREC; r++)
         if (tt[is][r] != NOPICK) {
            npick++;
            sum += tt[is][r];
            tmax = fmax(tmax, tt[is][r]);
         }
      printf("%5d %6d %8.4f %8.4f\n", is+1, npick, npick ? sum/npick : 0.0, tmax);
   }
   printf(" %ld rays left the model\n DEPTH  CELLS   SAMPLES\n", nlost);
   for (k = 0; k < NZ-1; k += 10) {
      lit = 0;  samples = 0;
      for (i = 0; i < NX-1; i++) { lit += hits[k][i] > 0;  samples += hits[k][i]; }
      printf("%6.1f %6d %9ld\n", k*H, lit, samples);
   }

   for (k = 0; k < NZ; k++) free(hits[k]);
   free(hits);  free(xend);  free(tend);
   free(tt[0]);  free(tt);  free(vel[0]);  free(vel);
   return 0;
}
