/* Simulates channel flow past a cylinder with the D2Q9 lattice-Boltzmann method and reports drag and lift.
 * args: 400 100 1700
 * quick: 160 40 500
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define Q 9
#define CELL(x, y) ((y) * nx + (x))

enum { FLUID, WALL, CYLINDER };

static const int    cx[Q]  = { 0, 1, 0, -1,  0, 1, -1, -1,  1 };
static const int    cy[Q]  = { 0, 0, 1,  0, -1, 1,  1, -1, -1 };
static const int    opp[Q] = { 0, 3, 4,  1,  2, 7,  8,  5,  6 };
static const double wt[Q]  = { 4./9, 1./9, 1./9, 1./9, 1./9, 1./36, 1./36, 1./36, 1./36 };

static int     nx, ny;
static double  umax = 0.08, reynolds = 60.0;
static double  omega, diameter;
static double *f, *fnew;            /* populations, Q per cell */
static double *rho, *ux, *uy;
static char   *flag;

static double equilibrium(int q, double r, double u, double v)
{
    double cu = 3.0 * (cx[q] * u + cy[q] * v);
    return wt[q] * r * (1.0 + cu + 0.5 * cu * cu - 1.5 * (u * u + v * v));
}

/* Poiseuille profile; the walls lie half a cell inside rows 0 and ny-1. */
static double inflow(int y)
{
    double s = (y - 0.5) / (ny - 2);
    return 4.0 * umax * s * (1.0 - s);
}

static int setup(void)
{
    size_t n = (size_t) nx * ny;

    f    = calloc(n * Q, sizeof(double));
    fnew = calloc(n * Q, sizeof(double));
    rho  = calloc(n, sizeof(double));
    ux   = calloc(n, sizeof(double));
    uy   = calloc(n, sizeof(double));
    flag = calloc(n, 1);
    if (!f || !fnew || !rho || !ux || !uy || !flag)
        return -1;

    diameter = ny / 4.0;
    omega = 1.0 / (3.0 * umax * diameter / reynolds + 0.5);

    for (int y = 0; y < ny; y++) {
        for (int x = 0; x < nx; x++) {
            int c = CELL(x, y);
            if (y == 0 || y == ny - 1)
                flag[c] = WALL;
            else if (hypot(x - 0.2 * nx, y - 0.46 * ny) < 0.5 * diameter)
                flag[c] = CYLINDER;
            for (int q = 0; q < Q; q++)
                f[c * Q + q] = equilibrium(q, 1.0, flag[c] ? 0.0 : inflow(y), 0.0);
        }
    }
    return 0;
}

/* BGK relaxation, in place. */
static void collide(void)
{
    for (int c = 0; c < nx * ny; c++) {
        if (flag[c] != FLUID)
            continue;
        double *p = f + c * Q;
        double r = 0.0, u = 0.0, v = 0.0;
        for (int q = 0; q < Q; q++) {
            r += p[q];
            u += p[q] * cx[q];
            v += p[q] * cy[q];
        }
        rho[c] = r;
        ux[c] = u /= r;
        uy[c] = v /= r;
        for (int q = 0; q < Q; q++)
            p[q] += omega * (equilibrium(q, r, u, v) - p[q]);
    }
}

/* Streaming with bounce-back; the force on the cylinder is the momentum exchanged. */
static void stream(double *fx, double *fy)
{
    *fx = *fy = 0.0;
    for (int y = 1; y < ny - 1; y++) {
        for (int x = 1; x < nx - 1; x++) {
            int c = CELL(x, y);
            if (flag[c] != FLUID)
                continue;
            for (int q = 0; q < Q; q++) {
                int from = CELL(x - cx[q], y - cy[q]);
                if (flag[from] == FLUID) {
                    fnew[c * Q + q] = f[from * Q + q];
                } else {
                    double back = f[c * Q + opp[q]];
                    fnew[c * Q + q] = back;
                    if (flag[from] == CYLINDER) {
                        *fx -= 2.0 * back * cx[q];
                        *fy -= 2.0 * back * cy[q];
                    }
                }
            }
        }
    }
    double *tmp = f;
    f = fnew;
    fnew = tmp;
}

/* Fixed velocity at the inlet, fixed pressure at the outlet. */
static void open_boundaries(void)
{
    for (int y = 1; y < ny - 1; y++) {
        int in = CELL(0, y), out = CELL(nx - 1, y);
        for (int q = 0; q < Q; q++) {
            f[in * Q + q]  = equilibrium(q, rho[in + 1], inflow(y), 0.0);
            f[out * Q + q] = equilibrium(q, 1.0, ux[out - 1], uy[out - 1]);
        }
    }
}

static void diagnostics(int step, double fx, double fy)
{
    double energy = 0.0, peak = 0.0;
    double dyn = 0.5 * umax * umax * diameter;

    for (int y = 1; y < ny - 1; y++) {
        for (int x = 1; x < nx - 1; x++) {
            int c = CELL(x, y);
            if (flag[c] != FLUID)
                continue;
            double curl = 0.5 * (uy[c + 1] - uy[c - 1] - ux[c + nx] + ux[c - nx]);
            energy += 0.5 * rho[c] * (ux[c] * ux[c] + uy[c] * uy[c]);
            if (fabs(curl) > peak)
                peak = fabs(curl);
        }
    }
    printf("%7d %10.5f %10.5f %12.6f %10.6f\n", step, fx / dyn, fy / dyn, energy, peak);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: karman nx ny steps\n");
        return 1;
    }
    nx = atoi(argv[1]);
    ny = atoi(argv[2]);
    int nsteps = atoi(argv[3]);
    if (ny < 32 || nx < ny || nx > 10000 || setup() != 0) {
        fprintf(stderr, "cannot set up a %d x %d lattice\n", nx, ny);
        return 1;
    }

    printf("# Re = %g, omega = %.5f\n", reynolds, omega);
    printf("#  step         Cd         Cl       energy   max curl\n");
    for (int step = 1; step <= nsteps; step++) {
        double fx, fy;
        collide();
        stream(&fx, &fy);
        open_boundaries();
        if (step % 100 == 0 || step == nsteps)
            diagnostics(step, fx, fy);
    }

    free(f);   free(fnew);
    free(rho); free(ux); free(uy);
    free(flag);
    return 0;
}
