/* Cross-dates undated timbers against a master tree-ring chronology.
 * args: 6000 1900
 * quick: 6000 55
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN_OVERLAP 50
#define T_ACCEPT 4.5

typedef struct timber {
    char label[20];
    int nrings;
    double *width;
    int true_start;
    int start;
    double t, glk;
    struct timber *next;
} Timber;

static void *xmalloc(size_t n)
{
    void *p = malloc(n);
    if (p == NULL) {
        fputs("out of memory\n", stderr);
        exit(2);
    }
    return p;
}

static double noise(void)
{
    double x = -2.0;
    for (int i = 0; i < 4; i++)
        x += rand() / (double)RAND_MAX;
    return x * sqrt(3.0);
}

static Timber *fell(int id, const double *master, int years)
{
    Timber *t = xmalloc(sizeof *t);
    double local = 0.15 + 0.01 * (rand() % 35);

    snprintf(t->label, sizeof t->label, "OAK-%04d", id);
    t->nrings = 60 + rand() % 160;
    t->true_start = rand() % (years - t->nrings);
    t->width = xmalloc(t->nrings * sizeof(double));
    for (int i = 0; i < t->nrings; i++) {
        double growth = 0.8 + 2.5 * exp(-i / 45.0);
        t->width[i] = growth * master[t->true_start + i] * exp(local * noise());
    }
    t->next = NULL;
    return t;
}

/* Log of each ring over its five-year running mean. */
static double *detrend(const double *w, int n)
{
    double *out = xmalloc(n * sizeof(double));
    for (int i = 0; i < n; i++) {
        int lo = i < 2 ? 0 : i - 2, hi = i + 2 >= n ? n - 1 : i + 2;
        double sum = 0;
        for (int j = lo; j <= hi; j++)
            sum += w[j];
        out[i] = log(w[i] * (hi - lo + 1) / sum);
    }
    return out;
}

static double t_value(const double *a, const double *b, int n)
{
    double sa = 0, sb = 0, saa = 0, sbb = 0, sab = 0;
    for (int i = 0; i < n; i++) {
        sa += a[i];
        sb += b[i];
        saa += a[i] * a[i];
        sbb += b[i] * b[i];
        sab += a[i] * b[i];
    }
    double r = (n * sab - sa * sb) / sqrt((n * saa - sa * sa) * (n * sbb - sb * sb));
    return r * sqrt((n - 2) / (1 - r * r));
}

static void crossdate(Timber *t, const double *ref, int years)
{
    double *idx = detrend(t->width, t->nrings);
    int agree = 0, n;

    t->t = -1e9;
    t->start = 0;
    for (int pos = 0; pos <= years - MIN_OVERLAP; pos++) {
        n = years - pos < t->nrings ? years - pos : t->nrings;
        double v = t_value(idx, ref + pos, n);
        if (v > t->t) {
            t->t = v;
            t->start = pos;
        }
    }
    n = years - t->start < t->nrings ? years - t->start : t->nrings;
    for (int i = 1; i < n; i++)
        agree += (idx[i] > idx[i - 1]) == (ref[t->start + i] > ref[t->start + i - 1]);
    t->glk = 100.0 * agree / (n - 1);
    free(idx);
}

int main(int argc, char *argv[])
{
    int years = argc > 1 ? atoi(argv[1]) : 2000;
    int count = argc > 2 ? atoi(argv[2]) : 50;
    int dated = 0, wrong = 0;
    Timber *pile = NULL, **tail = &pile;

    if (years < 300) {
        fputs("the chronology must span at least 300 years\n", stderr);
        return 1;
    }
    srand(1066);
    double *master = xmalloc(years * sizeof(double)), climate = 0;
    for (int y = 0; y < years; y++) {
        climate = 0.4 * climate + 0.22 * noise();
        master[y] = exp(climate);
    }
    for (int i = 0; i < count; i++) {
        *tail = fell(i + 1, master, years);
        tail = &(*tail)->next;
    }

    double *ref = detrend(master, years);
    for (Timber *t = pile; t; t = t->next)
        crossdate(t, ref, years);

    while (pile) {
        Timber *t = pile;
        if (t->t >= T_ACCEPT) {
            wrong += t->start != t->true_start;
            if (dated++ < 40)
                printf("%s %3d rings, last ring %5d, t=%5.2f, Glk %.0f%%\n", t->label,
                       t->nrings, t->start + t->nrings - 1, t->t, t->glk);
        }
        pile = t->next;
        free(t->width);
        free(t);
    }
    printf("%d of %d dated, %d of them wrongly\n", dated, count, wrong);
    free(ref);
    free(master);
    return 0;
}
