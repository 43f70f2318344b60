#ifndef SLICER_H
#define SLICER_H

#include <stdbool.h>

typedef struct { double x, y; } vec2;
typedef struct { double x, y, z; } vec3;
typedef struct { int v[3]; } face_t;

typedef struct {
    vec3 *verts;
    face_t *faces;
    int n_verts, n_faces;
    double z_min, z_max;
} mesh_t;

/* A cut through one face, entering by one mesh edge and leaving by another. */
typedef struct {
    vec2 a, b;
    long long edge_in, edge_out;
    bool used;
} segment_t;

typedef struct {
    double z;
    segment_t *segs;
    int n_segs, cap_segs;
    int n_loops;
    double perimeter, area, infill;
} layer_t;

/* These return 0 on success and -1 on failure. */
int mesh_make_knot(mesh_t *m, int rings, int sides);
int layer_cut(layer_t *l, const mesh_t *m, double z);
int layer_trace(layer_t *l);
int layer_fill(layer_t *l, double angle, double spacing);

void mesh_destroy(mesh_t *m);
void layer_destroy(layer_t *l);

#endif
