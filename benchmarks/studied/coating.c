/* Refines a broadband anti-reflection coating by gradient descent on layer thickness.
 * args: 14 62
 * quick: 14 3
 * expect: parallel
 */
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_LAYERS 40
#define N_LAMBDA 151
#define N_ANGLE 4

typedef double complex cplx;
typedef double (*index_fn)(double nm);

typedef struct {
    const char *name;
    index_fn n;
} material;

typedef struct {
    int count;
    const material *mat[MAX_LAYERS];
    double d[MAX_LAYERS]; // nm, air side first
} stack;

enum pol { POL_S, POL_P };

static double n_mgf2(double nm) { return 1.370 + 2900.0 / (nm * nm); }
static double n_sio2(double nm) { return 1.448 + 3600.0 / (nm * nm); }
static double n_ta2o5(double nm) { return 2.040 + 29000.0 / (nm * nm); }
static double n_glass(double nm) { return 1.5046 + 4200.0 / (nm * nm); }

static const material library[] = {
    {"MgF2", n_mgf2}, {"Ta2O5", n_ta2o5}, {"SiO2", n_sio2},
};

static double admittance(double n, double c, enum pol p)
{
    return p == POL_S ? n * c : n / c;
}

static double cos_inside(double n, double sin0)
{
    return sqrt(1.0 - sin0 * sin0 / (n * n));
}

static double reflectance(const stack *s, double nm, double deg, enum pol p)
{
    const double sin0 = sin(deg * M_PI / 180.0);
    const double ns = n_glass(nm);
    cplx B = 1.0, C = admittance(ns, cos_inside(ns, sin0), p);

    for (int k = s->count - 1; k >= 0; --k) {
        const double n = s->mat[k]->n(nm);
        const double c = cos_inside(n, sin0);
        const double eta = admittance(n, c, p);
        const double phase = 2.0 * M_PI * n * s->d[k] * c / nm;
        const cplx b = cos(phase) * B + I * (sin(phase) / eta) * C;
        C = I * (eta * sin(phase)) * B + cos(phase) * C;
        B = b;
    }
    const double eta0 = admittance(1.0, cos_inside(1.0, sin0), p);
    const cplx r = (eta0 * B - C) / (eta0 * B + C);
    return creal(r * conj(r));
}

static double unpolarised(const stack *s, double nm, double deg)
{
    return 50.0 * (reflectance(s, nm, deg, POL_S) + reflectance(s, nm, deg, POL_P));
}

// RMS reflectance in percent over 400-700 nm and 0-30 degrees.
static double merit(const stack *s)
{
    double sum = 0.0;
    for (int w = 0; w < N_LAMBDA; ++w) {
        for (int a = 0; a < N_ANGLE; ++a) {
            const double R = unpolarised(s, 400.0 + 2.0 * w, 10.0 * a);
            sum += R * R;
        }
    }
    return sqrt(sum / (N_LAMBDA * N_ANGLE));
}

static void gradient(const stack *s, double *g)
{
    const double h = 0.01;
    for (int k = 0; k < s->count; ++k) {
        stack probe = *s;
        probe.d[k] = s->d[k] + h;
        const double above = merit(&probe);
        probe.d[k] = s->d[k] - h;
        g[k] = (above - merit(&probe)) / (2.0 * h);
    }
}

int main(int argc, char **argv)
{
    if (argc < 3 || atoi(argv[1]) < 1 || atoi(argv[1]) > MAX_LAYERS) {
        fprintf(stderr, "usage: %s layers(1-%d) iterations\n", argv[0], MAX_LAYERS);
        return EXIT_FAILURE;
    }
    stack design = {.count = atoi(argv[1])};
    const int iterations = atoi(argv[2]);
    for (int k = 0; k < design.count; ++k) {
        design.mat[k] = &library[k == 0 ? 0 : k % 2 ? 1 : 2];
        design.d[k] = k == 0 ? 100.0 : 18.0 + (k * 17) % 41;
    }

    double best = merit(&design), step = 8.0;
    for (int it = 0; it < iterations; ++it) {
        double g[MAX_LAYERS];
        gradient(&design, g);
        for (int tries = 0; tries < 8; ++tries) {
            stack trial = design;
            for (int k = 0; k < design.count; ++k)
                trial.d[k] = fmax(3.0, design.d[k] - step * g[k]);
            const double m = merit(&trial);
            if (m < best) {
                best = m;
                design = trial;
                step *= 1.4;
                break;
            }
            step *= 0.5;
        }
        if (it % 10 == 0)
            printf("iteration %4d  merit %.5f%%\n", it, best);
    }
    printf("final merit %.5f%%\n", best);
    for (int k = 0; k < design.count; ++k)
        printf("%2d %-6s %7.2f nm\n", k + 1, design.mat[k]->name, design.d[k]);
    for (int nm = 400; nm <= 700; nm += 50)
        printf("R(%d) = %.3f%%\n", nm, unpolarised(&design, nm, 0.0));
    return EXIT_SUCCESS;
}
