/* Closes the hole in a skull scan for a cranial implant: the triangulation of
 * the 3-D rim with least total area, by dynamic programming over rim intervals.
 * args: 1260
 * quick: 460
 * expect: parallel
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct Point
{
    double x, y, z;
};

struct Summary
{
    int           triangles;
    int           depth;
    double        largest;
    unsigned long hash;
};

static double jitter(void)
{
    static unsigned int state = 90210u;

    state = state * 1103515245u + 12345u;
    return ((state >> 16) & 0x7fff) / 32767.0 - 0.5;
}

/* A ragged outline lying on an ellipsoid the size of an adult vault (mm). */
static void traceRim(struct Point *rim, int n)
{
    const double twoPi = 2.0 * acos(-1.0);

    for (int i = 0; i < n; i++)
    {
        double t = twoPi * i / n;
        double r = 38.0 + 6.0 * sin(3.0 * t) + 2.5 * cos(7.0 * t + 1.0) + 0.2 * jitter();
        double u = r * cos(t) / 95.0;
        double v = r * sin(t) / 70.0;

        rim[i].x = r * cos(t);
        rim[i].y = r * sin(t);
        rim[i].z = 65.0 * sqrt(1.0 - u * u - v * v) + 0.1 * jitter();
    }
}

static double triangleArea(struct Point a, struct Point b, struct Point c)
{
    double ux = b.x - a.x, uy = b.y - a.y, uz = b.z - a.z;
    double vx = c.x - a.x, vy = c.y - a.y, vz = c.z - a.z;
    double nx = uy * vz - uz * vy;
    double ny = uz * vx - ux * vz;
    double nz = ux * vy - uy * vx;

    return 0.5 * sqrt(nx * nx + ny * ny + nz * nz);
}

/* area[i][j] is the smallest patch bounded by rim points i..j and chord j-i. */
static void fillTables(int n, const struct Point rim[n], double area[n][n], int apex[n][n])
{
    for (int gap = 2; gap < n; gap++)
    {
        for (int i = 0; i + gap < n; i++)
        {
            int j = i + gap;

            area[i][j] = INFINITY;
            for (int k = i + 1; k < j; k++)
            {
                double trial = area[i][k] + area[k][j] + triangleArea(rim[i], rim[k], rim[j]);

                if (trial < area[i][j])
                {
                    area[i][j] = trial;
                    apex[i][j] = k;
                }
            }
        }
    }
}

static void collect(int n, const struct Point rim[n], int apex[n][n],
                    int i, int j, int depth, struct Summary *out)
{
    if (j - i < 2)
        return;

    int k = apex[i][j];

    out->triangles++;
    out->largest = fmax(out->largest, triangleArea(rim[i], rim[k], rim[j]));
    out->hash = (out->hash * 257ul + (unsigned long)k) % 16777213ul;
    if (depth > out->depth)
        out->depth = depth;
    collect(n, rim, apex, i, k, depth + 1, out);
    collect(n, rim, apex, k, j, depth + 1, out);
}

int main(int argc, char **argv)
{
    int n = (argc > 1) ? atoi(argv[1]) : 1260;

    if (n < 3)
    {
        fprintf(stderr, "usage: skull_patch rimPoints\n");
        return 1;
    }

    struct Point *rim = malloc(n * sizeof *rim);
    double (*area)[n] = calloc(n, sizeof *area);
    int (*apex)[n]    = calloc(n, sizeof *apex);
    struct Summary summary = { 0, 0, 0.0, 0 };

    if (!rim || !area || !apex)
        return 1;

    traceRim(rim, n);
    fillTables(n, rim, area, apex);
    collect(n, rim, apex, 0, n - 1, 1, &summary);

    printf("patch area %.4f mm2, %.3f g in 0.6 mm titanium\n",
           area[0][n - 1], area[0][n - 1] * 0.6 * 4.43e-3);
    printf("%d triangles, largest %.3f mm2, nesting %d\n",
           summary.triangles, summary.largest, summary.depth);
    printf("checksum %lu\n", summary.hash);

    free(apex);
    free(area);
    free(rim);
    return 0;
}
