#include <math.h>
#include <stdlib.h>

#include "slicer.h"

static long long cut_edge(const mesh_t *m, int below, int above, double z, vec2 *out)
{
    const vec3 *p = &m->verts[below], *q = &m->verts[above];
    const double t = (z - p->z) / (q->z - p->z);
    out->x = p->x + t * (q->x - p->x);
    out->y = p->y + t * (q->y - p->y);
    return (long long)below * m->n_verts + above;
}

int layer_cut(layer_t *l, const mesh_t *m, double z)
{
    *l = (layer_t){ .z = z };

    for (int i = 0; i < m->n_faces; ++i) {
        const int *v = m->faces[i].v;
        bool up[3];
        for (int k = 0; k < 3; ++k)
            up[k] = m->verts[v[k]].z > z;
        if (up[0] == up[1] && up[1] == up[2])
            continue;

        segment_t seg = {0};
        for (int k = 0; k < 3; ++k) {
            const int n = (k + 1) % 3;
            if (up[k] && !up[n])
                seg.edge_in = cut_edge(m, v[n], v[k], z, &seg.a);
            else if (!up[k] && up[n])
                seg.edge_out = cut_edge(m, v[k], v[n], z, &seg.b);
        }
        if (l->n_segs == l->cap_segs) {
            const int cap = l->cap_segs ? 2 * l->cap_segs : 64;
            segment_t *grown = realloc(l->segs, sizeof(segment_t) * cap);
            if (!grown)
                return -1;
            l->segs = grown;
            l->cap_segs = cap;
        }
        l->segs[l->n_segs++] = seg;
    }
    return 0;
}

static int cmp_edge(const void *pa, const void *pb)
{
    const segment_t *a = pa, *b = pb;
    return (a->edge_in > b->edge_in) - (a->edge_in < b->edge_in);
}

/* Chains the segments into closed loops. Fails if the mesh has a hole. */
int layer_trace(layer_t *l)
{
    if (l->n_segs == 0)
        return 0;
    qsort(l->segs, l->n_segs, sizeof(segment_t), cmp_edge);

    for (int i = 0; i < l->n_segs; ++i) {
        segment_t *s = &l->segs[i];
        if (s->used)
            continue;
        while (!s->used) {
            s->used = true;
            l->perimeter += hypot(s->b.x - s->a.x, s->b.y - s->a.y);
            l->area += 0.5 * (s->a.x * s->b.y - s->b.x * s->a.y);
            const segment_t key = { .edge_in = s->edge_out };
            s = bsearch(&key, l->segs, l->n_segs, sizeof(segment_t), cmp_edge);
            if (!s)
                return -1;
        }
        l->n_loops++;
    }
    return 0;
}

/* Measures straight infill lines clipped to the outline by the even-odd rule. */
int layer_fill(layer_t *l, double angle, double spacing)
{
    if (l->n_segs == 0)
        return 0;
    double *hits = malloc(sizeof(double) * l->n_segs);
    if (!hits)
        return -1;

    const double c = cos(angle), s = sin(angle);
    double lo = HUGE_VAL, hi = -HUGE_VAL;
    for (int i = 0; i < l->n_segs; ++i) {
        const double d = c * l->segs[i].a.y - s * l->segs[i].a.x;
        lo = fmin(lo, d);
        hi = fmax(hi, d);
    }

    for (int line = (int)ceil(lo / spacing); line * spacing <= hi; ++line) {
        int n = 0;
        for (int i = 0; i < l->n_segs; ++i) {
            const vec2 a = l->segs[i].a, b = l->segs[i].b;
            const double da = c * a.y - s * a.x - line * spacing;
            const double db = c * b.y - s * b.x - line * spacing;
            if ((da > 0) == (db > 0))
                continue;
            const double t = da / (da - db);
            const double u = c * (a.x + t * (b.x - a.x)) + s * (a.y + t * (b.y - a.y));
            int k = n++;
            for (; k > 0 && hits[k - 1] > u; --k)
                hits[k] = hits[k - 1];
            hits[k] = u;
        }
        for (int k = 0; k + 1 < n; k += 2)
            l->infill += hits[k + 1] - hits[k];
    }
    free(hits);
    return 0;
}

void layer_destroy(layer_t *l)
{
    free(l->segs);
    l->segs = NULL;
    l->n_segs = l->cap_segs = 0;
}
