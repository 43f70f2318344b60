/* Slices a triangle mesh into layers for 3D printing and estimates the filament needed.
 * args: 1200 96 0.04
 * quick: 400 40 0.4
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>

#include "slicer.h"

#define LINE_WIDTH     0.4
#define INFILL_SPACING 0.5
#define FILAMENT_AREA  2.405 /* 1.75 mm filament */
#define DEG45          0.7853981633974483

static int slice_all(const mesh_t *mesh, layer_t *layers, int count, double height)
{
    for (int i = 0; i < count; ++i) {
        layer_t *l = &layers[i];
        if (layer_cut(l, mesh, mesh->z_min + (i + 0.5) * height) < 0 ||
            layer_trace(l) < 0 ||
            layer_fill(l, i % 2 ? DEG45 : -DEG45, INFILL_SPACING) < 0) {
            fprintf(stderr, "slicer: failed at layer %d\n", i);
            layer_destroy(l);
            return -1;
        }
        layer_destroy(l);
    }
    return 0;
}

static void print_summary(const layer_t *layers, int count, double height)
{
    double volume = 0, path = 0;
    int loops = 0, widest = 0;

    for (int i = 0; i < count; ++i) {
        const layer_t *l = &layers[i];
        volume += l->area * height;
        path += l->perimeter + l->infill;
        loops += l->n_loops;
        if (l->area > layers[widest].area)
            widest = i;
        if (i % (count / 20 + 1) == 0)
            printf("layer %4d  z %7.2f  loops %2d  wall %8.2f  area %8.2f  infill %8.2f\n",
                   i, l->z, l->n_loops, l->perimeter, l->area, l->infill);
    }
    printf("%d layers, %d loops, largest section in layer %d\n", count, loops, widest);
    printf("volume %.3f cm3, toolpath %.3f m, filament %.3f m\n",
           volume / 1000, path / 1000, path * LINE_WIDTH * height / FILAMENT_AREA / 1000);
}

int main(int argc, char **argv)
{
    const int rings = argc > 1 ? atoi(argv[1]) : 400;
    const int sides = argc > 2 ? atoi(argv[2]) : 40;
    const double height = argc > 3 ? atof(argv[3]) : 0.2;
    if (rings < 16 || rings > 10000 || sides < 3 || sides > 500 || !(height >= 0.001 && height <= 5)) {
        fprintf(stderr, "usage: slicer [rings] [sides] [layer height]\n");
        return 2;
    }

    mesh_t mesh;
    if (mesh_make_knot(&mesh, rings, sides) < 0) {
        fprintf(stderr, "slicer: out of memory\n");
        return 1;
    }
    printf("mesh: %d vertices, %d faces\n", mesh.n_verts, mesh.n_faces);

    int status = 1;
    const int count = (int)((mesh.z_max - mesh.z_min) / height);
    layer_t *layers = calloc(count, sizeof(layer_t));
    if (layers && slice_all(&mesh, layers, count, height) == 0) {
        print_summary(layers, count, height);
        status = 0;
    }
    free(layers);
    mesh_destroy(&mesh);
    return status;
}
