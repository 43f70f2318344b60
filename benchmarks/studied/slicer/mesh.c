#include <math.h>
#include <stdlib.h>

#include "slicer.h"

#define TAU 6.283185307179586

/* A ribbed tube around a trefoil knot, in millimetres. */
int mesh_make_knot(mesh_t *m, int rings, int sides)
{
    m->n_verts = rings * sides;
    m->n_faces = 0;
    m->verts = malloc(sizeof(vec3) * m->n_verts);
    m->faces = malloc(sizeof(face_t) * 2 * m->n_verts);
    if (!m->verts || !m->faces) {
        mesh_destroy(m);
        return -1;
    }
    m->z_min = HUGE_VAL;
    m->z_max = -HUGE_VAL;

    for (int i = 0; i < rings; ++i) {
        const double t = TAU * i / rings;
        const int next = (i + 1) % rings;
        for (int j = 0; j < sides; ++j) {
            const double s = TAU * j / sides;
            const double tube = 8.0 + 0.7 * sin(5 * s + 24 * t);
            const double r = 50.0 + 20.0 * cos(3 * t) + tube * cos(s);
            const vec3 p = { r * cos(2 * t), r * sin(2 * t), 30.0 * sin(3 * t) + tube * sin(s) };
            m->verts[i * sides + j] = p;
            m->z_min = fmin(m->z_min, p.z);
            m->z_max = fmax(m->z_max, p.z);

            const int k = (j + 1) % sides;
            m->faces[m->n_faces++] = (face_t){{ i * sides + j, next * sides + j, next * sides + k }};
            m->faces[m->n_faces++] = (face_t){{ i * sides + j, next * sides + k, i * sides + k }};
        }
    }
    return 0;
}

void mesh_destroy(mesh_t *m)
{
    free(m->verts);
    free(m->faces);
    *m = (mesh_t){0};
}
