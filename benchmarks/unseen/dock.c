/* Docks a library of small rigid ligands into a receptor pocket by simulated annealing and ranks them by binding energy.
 * args: 64 1400
 * quick: 12 220
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LIG_ATOMS 24
#define REC_ATOMS     600
#define CUTOFF        8.0
#define POCKET        6.5

typedef struct { double x, y, z; } Vec;
typedef struct { Vec pos; int type; } Atom;

typedef struct
{
    char   name[16];
    int    nAtoms;
    Atom   atoms[MAX_LIG_ATOMS];
    double energy;
    int    accepted;
} Ligand;

static const struct { double radius, depth, charge; } kTypes[] =
{
    { 1.90, 0.086,  0.00 },   /* aliphatic C */
    { 1.85, 0.110,  0.05 },   /* aromatic C  */
    { 1.70, 0.170,  0.30 },   /* donor N     */
    { 1.60, 0.210, -0.35 },   /* acceptor O  */
    { 2.00, 0.250, -0.05 },   /* S           */
};

static Atom gReceptor[REC_ATOMS];

static double Random(unsigned long long *s)
{
    *s = *s * 6364136223846793005ULL + 1442695040888963407ULL;
    return (double)(*s >> 11) / 9007199254740992.0;
}

static Vec    Add(Vec a, Vec b)      { return (Vec){ a.x + b.x, a.y + b.y, a.z + b.z }; }
static Vec    Sub(Vec a, Vec b)      { return (Vec){ a.x - b.x, a.y - b.y, a.z - b.z }; }
static Vec    Scale(Vec a, double k) { return (Vec){ a.x * k, a.y * k, a.z * k }; }
static double Dot(Vec a, Vec b)      { return a.x * b.x + a.y * b.y + a.z * b.z; }

static Vec Rotate(Vec v, Vec k, double angle)
{
    Vec cross = { k.y * v.z - k.z * v.y, k.z * v.x - k.x * v.z, k.x * v.y - k.y * v.x };
    double c = cos(angle);
    return Add(Add(Scale(v, c), Scale(cross, sin(angle))), Scale(k, Dot(k, v) * (1 - c)));
}

static Vec RandomDirection(unsigned long long *s)
{
    double z = 2 * Random(s) - 1, phi = 6.283185307179586 * Random(s);
    double r = sqrt(1 - z * z);
    return (Vec){ r * cos(phi), r * sin(phi), z };
}

static int Clashes(const Atom *atoms, int n, Vec p, double limit)
{
    for (int i = 0; i < n; i++)
    {
        Vec d = Sub(atoms[i].pos, p);
        if (Dot(d, d) < limit * limit)
            return 1;
    }
    return 0;
}

static Vec Centroid(const Atom *atoms, int n)
{
    Vec sum = { 0, 0, 0 };
    for (int i = 0; i < n; i++)
        sum = Add(sum, atoms[i].pos);
    return Scale(sum, 1.0 / n);
}

static void BuildReceptor(unsigned long long *s)
{
    for (int n = 0; n < REC_ATOMS;)
    {
        double r = POCKET + 10 * Random(s);
        Vec p = Scale(RandomDirection(s), r);
        if (p.z < 0.75 * r && !Clashes(gReceptor, n, p, 2.2))   /* leave the mouth open */
            gReceptor[n++] = (Atom){ p, (int)(5 * Random(s)) };
    }
}

static void BuildLigand(Ligand *lig, int id, unsigned long long *s)
{
    int want = 10 + (int)(Random(s) * (MAX_LIG_ATOMS - 9));
    snprintf(lig->name, sizeof lig->name, "LIG%04d", id);
    lig->nAtoms = 1;
    while (lig->nAtoms < want)
    {
        Vec parent = lig->atoms[(int)(Random(s) * lig->nAtoms)].pos;
        Vec p = Add(parent, Scale(RandomDirection(s), 1.5));
        if (!Clashes(lig->atoms, lig->nAtoms, p, 1.45))
            lig->atoms[lig->nAtoms++] = (Atom){ p, (int)(5 * Random(s)) };
    }
}

/* Capped Lennard-Jones plus Coulomb with a dielectric of 4r, in kcal/mol. */
static double Score(const Atom *pose, int n)
{
    double e = 0;
    for (const Atom *a = pose; a < pose + n; a++)
        for (const Atom *b = gReceptor; b < gReceptor + REC_ATOMS; b++)
        {
            Vec d = Sub(a->pos, b->pos);
            double r2 = Dot(d, d) + 0.01;
            if (r2 > CUTOFF * CUTOFF)
                continue;
            double rm = kTypes[a->type].radius + kTypes[b->type].radius;
            double q = rm * rm / r2, q6 = q * q * q;
            e += fmin(sqrt(kTypes[a->type].depth * kTypes[b->type].depth) * q6 * (q6 - 2), 25.0);
            e += 332.06 * kTypes[a->type].charge * kTypes[b->type].charge / (4 * r2);
        }
    return e;
}

static void Dock(Ligand *lig, int steps, unsigned long long seed)
{
    Atom pose[MAX_LIG_ATOMS], trial[MAX_LIG_ATOMS];
    int n = lig->nAtoms;

    memcpy(pose, lig->atoms, sizeof pose);
    double current = lig->energy = Score(pose, n);
    for (int step = 0; step < steps; step++)
    {
        double kT = 5.0 * pow(0.02, (double)step / steps);
        Vec centre = Centroid(pose, n), axis = RandomDirection(&seed);
        Vec moved = Add(centre, Scale(RandomDirection(&seed), 0.25));
        double angle = 0.4 * Random(&seed);
        for (int i = 0; i < n; i++)
            trial[i] = (Atom){ Add(moved, Rotate(Sub(pose[i].pos, centre), axis, angle)), pose[i].type };

        double e = Score(trial, n);
        if (e > current && Random(&seed) >= exp((current - e) / kT))
            continue;
        memcpy(pose, trial, n * sizeof *pose);
        current = e;
        lig->accepted++;
        if (e < lig->energy)
        {
            lig->energy = e;
            memcpy(lig->atoms, pose, n * sizeof *pose);
        }
    }
}

static int CompareEnergy(const void *pa, const void *pb)
{
    const Ligand *a = pa, *b = pb;
    if (a->energy != b->energy)
        return a->energy < b->energy ? -1 : 1;
    return strcmp(a->name, b->name);
}

int main(int argc, char **argv)
{
    int count, steps;
    if (argc != 3 || (count = atoi(argv[1])) < 1 || (steps = atoi(argv[2])) < 1)
    {
        fprintf(stderr, "Usage: dock LIGANDS STEPS\n");
        return EXIT_FAILURE;
    }
    Ligand *library = calloc(count, sizeof *library);
    if (!library)
    {
        fprintf(stderr, "Cannot allocate %d ligands\n", count);
        return EXIT_FAILURE;
    }
    unsigned long long seed = 1912;
    BuildReceptor(&seed);
    for (int i = 0; i < count; i++)
        BuildLigand(&library[i], i + 1, &seed);

    for (int i = 0; i < count; i++)
        Dock(&library[i], steps, 104729ULL * (i + 1));

    qsort(library, count, sizeof *library, CompareEnergy);
    printf("Rank  Ligand   Atoms    Energy  Per atom  Accepted\n");
    for (int i = 0; i < count && i < 20; i++)
    {
        const Ligand *lig = &library[i];
        printf("%4d  %-8s %5d %9.3f %9.3f %8.1f%%\n", i + 1, lig->name, lig->nAtoms,
               lig->energy, lig->energy / lig->nAtoms, 100.0 * lig->accepted / steps);
    }
    free(library);
    return EXIT_SUCCESS;
}
