#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fatigue.h"

static void push(dvec *d, double x)
{
    if (d->len == d->cap) {
        d->cap = d->cap ? 2 * d->cap : 64;
        d->v = realloc(d->v, d->cap * sizeof(double));
        if (!d->v) {
            fprintf(stderr, "error: out of memory\n");
            exit(1);
        }
    }
    d->v[d->len++] = x;
}

void rainflow(const double *x, int n, dvec *out)
{
    dvec open = { 0 };

    out->len = 0;
    for (int i = 0; i < n; i++) {
        if (i > 0 && i < n - 1 && (x[i] - x[i - 1]) * (x[i + 1] - x[i]) >= 0)
            continue;
        push(&open, x[i]);
        while (open.len >= 4) {
            double *p = open.v + open.len - 4;
            double inner = fabs(p[2] - p[1]);

            if (inner > fabs(p[1] - p[0]) || inner > fabs(p[3] - p[2]))
                break;
            push(out, inner);
            push(out, inner);
            p[1] = p[3];
            open.len -= 2;
        }
    }
    for (size_t i = 1; i < open.len; i++)
        push(out, fabs(open.v[i] - open.v[i - 1]));
    free(open.v);
}

double miner_sum(const dvec *ranges, double category)
{
    double knee = category * cbrt(0.4), damage = 0;

    for (size_t i = 0; i < ranges->len; i++) {
        double r = ranges->v[i] / knee;
        damage += 0.5 * (r > 1 ? r * r * r : r * r * r * r * r) / 5e6;
    }
    return damage;
}
