/* Computes the X-ray powder pattern of a faulted copper-gold nanoparticle from the Debye scattering equation.
 * args: 15.5 240
 * quick: 10 120
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265358979323846
#define WAVELENGTH 1.5406   /* Cu K-alpha1, angstrom */
#define LATTICE 3.87        /* cubic cell edge of disordered CuAu, angstrom */
#define TWIN_CHANCE 0.10    /* per close-packed layer */
#define SURFACE_STRAIN 0.01 /* radial contraction at the surface */
#define FIRST_ANGLE 30.0    /* two-theta, degrees */
#define LAST_ANGLE 100.0

enum { COPPER, GOLD, NSPECIES };

typedef struct {
    double x, y, z;
    int species;
} Atom;

typedef struct {
    double two_theta, q, intensity;
} Point;

/* Atomic numbers and isotropic displacement parameters (square angstrom). */
static const double atomic_number[NSPECIES] = { 29.0, 79.0 };
static const double b_iso[NSPECIES] = { 0.55, 0.62 };

static unsigned long long seed = 19150301ULL;

static double uniform(void)
{
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(seed >> 11) / 9007199254740992.0;
}

/* Form factor of a Thomas-Fermi atom with Moliere's screening function. */
static double form_factor(int species, double q)
{
    static const double weight[3] = { 0.35, 0.55, 0.10 };
    static const double decay[3] = { 0.3, 1.2, 6.0 };
    double z = atomic_number[species];
    double screening = 0.4685 / cbrt(z);
    double f = 0.0;

    for (int k = 0; k < 3; k++) {
        double kappa = decay[k] / screening;
        f += weight[k] * kappa * kappa / (kappa * kappa + q * q);
    }
    return z * f;
}

/* Stacks close-packed layers, reversing the ABC order at each twin plane,
 * and keeps the sites inside a sphere. Gold is enriched towards the surface. */
static Atom *build_particle(double radius, int *count, int *twins)
{
    double bond = LATTICE / sqrt(2.0);
    double row = bond * sqrt(3.0) / 2.0;
    double spacing = LATTICE / sqrt(3.0);
    int layers = (int)(radius / spacing);
    int reach = (int)(radius / row) + 2;
    size_t sites = (size_t)(2 * layers + 1) * (2 * reach + 1) * (2 * reach + 1);
    Atom *atoms = malloc(sites * sizeof *atoms);
    int n = 0, position = 0, direction = 1;

    if (!atoms)
        return NULL;
    *twins = 0;
    for (int l = -layers; l <= layers; l++) {
        for (int i = -reach; i <= reach; i++) {
            for (int j = -reach; j <= reach; j++) {
                double u = i + position / 3.0, v = j + position / 3.0;
                double x = bond * (u + 0.5 * v), y = row * v, z = spacing * l;
                double t = (x * x + y * y + z * z) / (radius * radius);
                if (t > 1.0)
                    continue;
                double shrink = 1.0 - SURFACE_STRAIN * t;
                atoms[n].x = x * shrink;
                atoms[n].y = y * shrink;
                atoms[n].z = z * shrink;
                atoms[n].species = uniform() < 0.35 + 0.25 * t ? GOLD : COPPER;
                n++;
            }
        }
        if (abs(l) < layers && uniform() < TWIN_CHANCE) {
            direction = -direction;
            ++*twins;
        }
        position = (position + direction + 3) % 3;
    }
    *count = n;
    return atoms;
}

static double distance(const Atom *a, const Atom *b)
{
    double dx = a->x - b->x, dy = a->y - b->y, dz = a->z - b->z;
    return sqrt(dx * dx + dy * dy + dz * dz);
}

/* Orientation-averaged intensity per atom, in electron units. Thermal motion
 * damps the interference terms and leaves the self terms alone. */
static double debye_intensity(const Atom *atoms, int n, double q)
{
    double f[NSPECIES], damped[NSPECIES];
    double s = q / (4.0 * PI);
    double self = 0.0, pairs = 0.0;

    for (int k = 0; k < NSPECIES; k++) {
        f[k] = form_factor(k, q);
        damped[k] = f[k] * exp(-b_iso[k] * s * s);
    }
    for (int i = 0; i < n; i++) {
        int a = atoms[i].species;
        self += f[a] * f[a];
        for (int j = i + 1; j < n; j++) {
            double qr = q * distance(&atoms[i], &atoms[j]);
            pairs += damped[a] * damped[atoms[j].species] * sin(qr) / qr;
        }
    }
    return (self + 2.0 * pairs) / n;
}

static void compute_pattern(const Atom *atoms, int n, Point *pattern, int steps)
{
    for (int k = 0; k < steps; k++) {
        double angle = FIRST_ANGLE + (LAST_ANGLE - FIRST_ANGLE) * k / (steps - 1);
        double theta = angle * PI / 360.0;
        double q = 4.0 * PI * sin(theta) / WAVELENGTH;
        double c = cos(2.0 * theta);

        pattern[k].two_theta = angle;
        pattern[k].q = q;
        pattern[k].intensity = 0.5 * (1.0 + c * c) * debye_intensity(atoms, n, q);
    }
}

/* Lists local maxima, refined by a parabola through three points. */
static void report_peaks(const Point *pattern, int steps)
{
    double step = pattern[1].two_theta - pattern[0].two_theta;
    double strongest = 0.0;

    for (int k = 0; k < steps; k++)
        if (pattern[k].intensity > strongest)
            strongest = pattern[k].intensity;

    printf("\n%9s %9s %9s\n", "peak", "d", "I/Imax");
    for (int k = 1; k < steps - 1; k++) {
        double left = pattern[k - 1].intensity;
        double top = pattern[k].intensity;
        double right = pattern[k + 1].intensity;
        if (top <= left || top <= right || top < 0.05 * strongest)
            continue;
        double shift = 0.5 * (left - right) / (left - 2.0 * top + right);
        double angle = pattern[k].two_theta + shift * step;
        double d = WAVELENGTH / (2.0 * sin(angle * PI / 360.0));
        printf("%9.3f %9.4f %9.3f\n", angle, d, top / strongest);
    }
}

int main(int argc, char **argv)
{
    double radius = argc == 3 ? atof(argv[1]) : 0.0;
    int steps = argc == 3 ? atoi(argv[2]) : 0;
    int n = 0, twins = 0, gold = 0;

    if (!(radius >= 4.0 && radius <= 100.0) || steps < 3) {
        fprintf(stderr, "usage: debye_powder RADIUS (4 to 100 angstrom) STEPS (3 or more)\n");
        return 1;
    }
    Atom *atoms = build_particle(radius, &n, &twins);
    Point *pattern = malloc((size_t)steps * sizeof *pattern);
    if (!atoms || !pattern) {
        fprintf(stderr, "out of memory\n");
        free(atoms);
        free(pattern);
        return 1;
    }
    for (int i = 0; i < n; i++)
        if (atoms[i].species == GOLD)
            gold++;
    printf("radius %.1f A, %d atoms (%d Au, %d Cu), %d twin planes\n\n",
           radius, n, gold, n - gold, twins);

    compute_pattern(atoms, n, pattern, steps);

    printf("%9s %9s %12s\n", "2theta", "q", "intensity");
    for (int k = 0; k < steps; k++)
        printf("%9.3f %9.4f %12.3f\n", pattern[k].two_theta, pattern[k].q, pattern[k].intensity);
    report_peaks(pattern, steps);

    free(pattern);
    free(atoms);
    return 0;
}
