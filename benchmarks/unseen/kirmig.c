/* Kirchhoff depth migration of synthetic shot gathers in a medium whose velocity grows linearly with depth.
 * args: 30 64 300 160
 * quick: 5 32 150 128
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define PI    3.14159265358979
#define NT    1200
#define DT    0.002
#define WIDTH 3000.0
#define DEPTH 1500.0
#define FPEAK 22.0
#define NDIFF 5

int nshot, nrec, nx, nz;
double dx, dz;
double v0 = 1600.0, grad = 0.55;

float *gather;                  /* nrec traces of the current shot */
float *tsrc;                    /* source times, nx by nz */
float *image;
int *fold;

double diffx[NDIFF] = { 620.0, 1150.0, 1500.0, 2080.0, 2500.0 };
double diffz[NDIFF] = { 400.0, 950.0, 600.0, 1200.0, 750.0 };
double diffa[NDIFF] = { 1.0, -0.8, 1.2, 0.9, -1.1 };

void *ealloc(size_t n, size_t size)
{
    void *p = calloc(n, size);

    if (p == NULL) {
        fprintf(stderr, "kirmig: out of memory\n");
        exit(1);
    }
    return p;
}

/* one-way time along the circular ray from (xs,0) to (x,z) */
double ttime(double xs, double x, double z)
{
    double r2, u;

    r2 = (x - xs) * (x - xs) + z * z;
    u = 1.0 + grad * grad * r2 / (2.0 * v0 * (v0 + grad * z));
    return log(u + sqrt(u * u - 1.0)) / grad;
}

double recpos(int ir)
{
    return WIDTH * (ir + 0.5) / nrec;
}

void model(double xs)
{
    int ir, it, k, mid;
    double t0, a;
    float *tr;

    for (ir = 0; ir < nrec; ir++) {
        tr = gather + ir * NT;
        for (it = 0; it < NT; it++)
            tr[it] = (float) (0.2 * (rand() / (double) RAND_MAX - 0.5));
        for (k = 0; k < NDIFF; k++) {
            t0 = ttime(xs, diffx[k], diffz[k]) + ttime(recpos(ir), diffx[k], diffz[k]);
            mid = (int) (t0 / DT);
            for (it = mid - 30; it <= mid + 30; it++) {
                if (it < 0 || it >= NT)
                    continue;
                a = PI * FPEAK * (it * DT - t0);
                a *= a;
                tr[it] += (float) (diffa[k] * (1.0 - 2.0 * a) * exp(-a) / t0);
            }
        }
    }
}

void migrate(double xs)
{
    int ir, ix, iz, it;
    double xr, x, z, t, frac, amp;
    float *tr;

    for (ix = 0; ix < nx; ix++)
        for (iz = 0; iz < nz; iz++)
            tsrc[ix * nz + iz] = (float) ttime(xs, ix * dx, (iz + 1) * dz);

    for (ir = 0; ir < nrec; ir++) {
        tr = gather + ir * NT;
        xr = recpos(ir);
        for (ix = 0; ix < nx; ix++) {
            x = ix * dx;
            for (iz = 0; iz < nz; iz++) {
                z = (iz + 1) * dz;
                if (fabs(x - xr) > 3.0 * z)     /* aperture */
                    continue;
                t = tsrc[ix * nz + iz] + ttime(xr, x, z);
                it = (int) (t / DT);
                if (it >= NT - 1)
                    continue;
                frac = t / DT - it;
                amp = (1.0 - frac) * tr[it] + frac * tr[it + 1];
                image[ix * nz + iz] += (float) (amp * t * z / sqrt(z * z + (x - xr) * (x - xr)));
                fold[ix * nz + iz]++;
            }
        }
    }
}

int main(int argc, char **argv)
{
    int is, i, k, best;
    double xs, ex, ez, power;

    if (argc != 5) {
        fprintf(stderr, "usage: kirmig nshot nrec nx nz\n");
        return 1;
    }
    nshot = atoi(argv[1]);
    nrec = atoi(argv[2]);
    nx = atoi(argv[3]);
    nz = atoi(argv[4]);
    if (nshot < 1 || nrec < 1 || nx < 20 || nz < 20) {
        fprintf(stderr, "kirmig: need a shot, a receiver and a 20 by 20 grid\n");
        return 1;
    }
    dx = WIDTH / nx;
    dz = DEPTH / nz;
    gather = ealloc((size_t) nrec * NT, sizeof(float));
    tsrc = ealloc((size_t) nx * nz, sizeof(float));
    image = ealloc((size_t) nx * nz, sizeof(float));
    fold = ealloc((size_t) nx * nz, sizeof(int));

    srand(1987);
    for (is = 0; is < nshot; is++) {
        xs = WIDTH * (is + 0.5) / nshot;
        model(xs);
        migrate(xs);
        if (is % 10 == 0)
            printf("shot %d at x=%.1f done\n", is + 1, xs);
    }

    power = 0.0;
    for (i = 0; i < nx * nz; i++) {
        if (fold[i] > 0)
            image[i] /= fold[i];
        power += image[i] * image[i];
    }
    printf("image rms %.6f\n", sqrt(power / (nx * nz)));

    for (k = 0; k < NDIFF; k++) {
        best = -1;
        for (i = 0; i < nx * nz; i++) {
            ex = (i / nz) * dx - diffx[k];
            ez = (i % nz + 1) * dz - diffz[k];
            if (ex * ex + ez * ez < 150.0 * 150.0 && (best < 0 || fabs(image[i]) > fabs(image[best])))
                best = i;
        }
        printf("diffractor (%6.0f,%6.0f) focused at (%6.0f,%6.0f) amplitude %8.4f\n",
               diffx[k], diffz[k], (best / nz) * dx, (best % nz + 1) * dz, image[best]);
    }
    return 0;
}
