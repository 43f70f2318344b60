/* Computes view factors and net radiant heat flows between the grey walls of a box furnace with a round baffle hung inside.
 * args: 27 2
 * quick: 12 2
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SIGMA 5.670374e-8
#define PI 3.141592653589793
#define NWALL 6

typedef struct { double x, y, z; } vec3;

typedef struct {
    const char *name;
    vec3 origin, u, v;      /* u cross v points into the furnace */
    double temp, emis;
} wall_t;

typedef struct {
    const wall_t *wall;
    vec3 corner, du, dv, normal;
    double area;
} patch_t;

static const wall_t walls[NWALL] = {
    {"hearth", {0, 0, 0},   {3, 0, 0},   {0, 2, 0},    600, 0.80},
    {"roof",   {0, 0, 1.5}, {0, 2, 0},   {3, 0, 0},   1450, 0.90},
    {"front",  {0, 0, 0},   {0, 0, 1.5}, {3, 0, 0},   1100, 0.45},
    {"back",   {0, 2, 0},   {3, 0, 0},   {0, 0, 1.5}, 1100, 0.45},
    {"door",   {0, 0, 0},   {0, 2, 0},   {0, 0, 1.5},  800, 0.30},
    {"flue",   {3, 0, 0},   {0, 0, 1.5}, {0, 2, 0},   1200, 0.60},
};

/* horizontal disc, treated as black at a known temperature */
static const vec3 baffle = {1.4, 1.0, 0.93};
static const double baffle_radius = 0.55, baffle_temp = 1150;

static vec3 madd(vec3 a, double s, vec3 b) { return (vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z}; }
static vec3 scale(double s, vec3 a) { return (vec3){s * a.x, s * a.y, s * a.z}; }
static double dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vec3 cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static void *need(size_t count, size_t size, const char *what)
{
    void *p = calloc(count, size);
    if (!p) {
        fprintf(stderr, "cannot allocate %s\n", what);
        exit(2);
    }
    return p;
}

static int shaded(vec3 from, vec3 ray)
{
    if (fabs(ray.z) < 1e-12) return 0;
    double t = (baffle.z - from.z) / ray.z;
    if (t <= 0 || t >= 1) return 0;
    vec3 off = madd(madd(from, t, ray), -1, baffle);
    return dot(off, off) < baffle_radius * baffle_radius;
}

static vec3 sample(const patch_t *p, int k, int nq)
{
    return madd(madd(p->corner, (k / nq + 0.5) / nq, p->du), (k % nq + 0.5) / nq, p->dv);
}

/* Area times view factor; the part the baffle intercepts goes to *lost. */
static double exchange(const patch_t *a, const patch_t *b, int nq, double *lost)
{
    double seen = 0, da = a->area / (nq * nq), db = b->area / (nq * nq);
    *lost = 0;
    for (int k = 0; k < nq * nq; k++) {
        vec3 p = sample(a, k, nq);
        for (int l = 0; l < nq * nq; l++) {
            vec3 r = madd(sample(b, l, nq), -1, p);
            double r2 = dot(r, r);
            double g = -dot(a->normal, r) * dot(b->normal, r) / (r2 * (PI * r2 + db)) * da * db;
            if (shaded(p, r)) *lost += g;
            else seen += g;
        }
    }
    return seen;
}

int main(int argc, char **argv)
{
    int div = argc > 1 ? atoi(argv[1]) : 0, nq = argc > 2 ? atoi(argv[2]) : 2;
    if (div < 1 || div > 30 || nq < 1) {
        fprintf(stderr, "usage: furnace divisions(1-30) [points per patch side]\n");
        return 1;
    }
    int per_wall = div * div, n = NWALL * per_wall;
    patch_t *patch = need(n, sizeof *patch, "patches");
    float **F = need(n, sizeof *F, "view factors");
    double *Fb = need(n, sizeof *Fb, "baffle factors");
    double *J = need(n, sizeof *J, "radiosity"), *H = need(n, sizeof *H, "irradiation");

    for (int i = 0; i < n; i++) {
        patch_t *p = &patch[i];
        p->wall = &walls[i / per_wall];
        p->du = scale(1.0 / div, p->wall->u);
        p->dv = scale(1.0 / div, p->wall->v);
        p->corner = madd(madd(p->wall->origin, i % per_wall / div, p->du), i % div, p->dv);
        vec3 c = cross(p->du, p->dv);
        p->area = sqrt(dot(c, c));
        p->normal = scale(1 / p->area, c);
        F[i] = need(n, sizeof **F, "view factors");
    }

    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++) {
            if (patch[i].wall == patch[j].wall) continue;
            double lost, af = exchange(&patch[i], &patch[j], nq, &lost);
            F[i][j] = (float)(af / patch[i].area);
            F[j][i] = (float)(af / patch[j].area);
            Fb[i] += lost / patch[i].area;
            Fb[j] += lost / patch[j].area;
        }

    double worst = 0;
    for (int i = 0; i < n; i++) {
        double sum = Fb[i];
        for (int j = 0; j < n; j++) sum += F[i][j];
        for (int j = 0; j < n; j++) F[i][j] /= (float)sum;
        Fb[i] /= sum;
        worst = fmax(worst, fabs(sum - 1));
    }
    printf("%d patches, worst closure error %.4f before scaling\n", n, worst);

    for (int iter = 1; iter <= 500; iter++) {
        for (int i = 0; i < n; i++) {
            H[i] = Fb[i] * SIGMA * pow(baffle_temp, 4);
            for (int j = 0; j < n; j++) H[i] += F[i][j] * J[j];
        }
        double change = 0;
        for (int i = 0; i < n; i++) {
            const wall_t *w = patch[i].wall;
            double next = w->emis * SIGMA * pow(w->temp, 4) + (1 - w->emis) * H[i];
            change = fmax(change, fabs(next - J[i]));
            J[i] = next;
        }
        printf("iteration %2d  change %.3e W/m2\n", iter, change);
        if (change < 1e-3) break;
    }

    for (int w = 0; w < NWALL; w++) {
        double net = 0, peak = 0;
        for (int i = w * per_wall; i < (w + 1) * per_wall; i++) {
            net += patch[i].area * (J[i] - H[i]);
            peak = fmax(peak, H[i]);
        }
        printf("%-7s net %9.2f kW  peak irradiation %7.2f kW/m2\n", walls[w].name, net / 1e3, peak / 1e3);
    }

    for (int i = 0; i < n; i++) free(F[i]);
    free(F); free(Fb); free(J); free(H); free(patch);
    return 0;
}
