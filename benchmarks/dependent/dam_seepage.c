/* Solves for the water head in the soil under a weir with a sheet pile, by SOR sweeps in place.
 * args: 1000 500 340
 * quick: 200 100 85
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define UPSTREAM_HEAD 12.0
#define DOWNSTREAM_HEAD 2.0
#define OMEGA 1.9
#define TOLERANCE 1e-7

static double **new_grid(int rows, int cols)
{
    double **g = malloc(rows * sizeof *g);
    if (g == NULL)
        exit(1);
    for (int i = 0; i < rows; i++) {
        g[i] = calloc(cols, sizeof **g);
        if (g[i] == NULL)
            exit(1);
    }
    return g;
}

static void free_grid(double **g, int rows)
{
    for (int i = 0; i < rows; i++)
        free(g[i]);
    free(g);
}

/* Hydraulic conductivity: sand with a dipping band of silt, and the pile. */
static double soil(int i, int j, int ny, int nx)
{
    double depth = (double)i / ny, x = (double)j / nx;
    if (abs(j - 2 * nx / 5) <= 1 && depth < 0.4)
        return 1e-4;
    if (fabs(depth - 0.55 - 0.15 * x) < 0.06)
        return 0.05;
    return 1.0 + 0.3 * sin(23.0 * depth + 4.0 * x);
}

/* No flow through the sides, the bedrock, or the base of the weir. */
static void apply_boundaries(double **h, int ny, int nx)
{
    for (int j = 0; j < nx; j++) {
        if (j < 2 * nx / 5)
            h[0][j] = UPSTREAM_HEAD;
        else if (j > 3 * nx / 5)
            h[0][j] = DOWNSTREAM_HEAD;
        else
            h[0][j] = h[1][j];
        h[ny - 1][j] = h[ny - 2][j];
    }
    for (int i = 1; i < ny; i++) {
        h[i][0] = h[i][1];
        h[i][nx - 1] = h[i][nx - 2];
    }
}

static double sweep(double **h, double **k, int ny, int nx)
{
    double largest = 0.0;
    for (int i = 1; i < ny - 1; i++) {
        for (int j = 1; j < nx - 1; j++) {
            double kn = k[i][j] + k[i - 1][j];
            double ks = k[i][j] + k[i + 1][j];
            double kw = k[i][j] + k[i][j - 1];
            double ke = k[i][j] + k[i][j + 1];
            double target = (kn * h[i - 1][j] + ks * h[i + 1][j] + kw * h[i][j - 1] + ke * h[i][j + 1])
                            / (kn + ks + kw + ke);
            double change = OMEGA * (target - h[i][j]);
            h[i][j] += change;
            if (fabs(change) > largest)
                largest = fabs(change);
        }
    }
    return largest;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s columns rows max_sweeps\n", argv[0]);
        return 1;
    }
    int nx = atoi(argv[1]), ny = atoi(argv[2]), max_sweeps = atoi(argv[3]);
    if (nx < 10 || ny < 10) {
        fprintf(stderr, "grid must be at least 10 x 10\n");
        return 1;
    }

    double **head = new_grid(ny, nx);
    double **k = new_grid(ny, nx);
    for (int i = 0; i < ny; i++) {
        for (int j = 0; j < nx; j++) {
            k[i][j] = soil(i, j, ny, nx);
            head[i][j] = UPSTREAM_HEAD + (DOWNSTREAM_HEAD - UPSTREAM_HEAD) * j / (nx - 1);
        }
    }

    int sweeps = 0;
    double change = INFINITY;
    while (sweeps < max_sweeps && change > TOLERANCE) {
        apply_boundaries(head, ny, nx);
        change = sweep(head, k, ny, nx);
        sweeps++;
    }

    double flow = 0.0, checksum = 0.0;
    for (int i = 1; i < ny - 1; i++) {
        flow += k[i][nx / 2] * (head[i][nx / 2] - head[i][nx / 2 + 1]);
        for (int j = 1; j < nx - 1; j++)
            checksum += head[i][j] * ((i + 3 * j) % 7 + 1);
    }
    printf("%d sweeps, last change %.4e, seepage %.6f\n", sweeps, change, flow);
    printf("checksum %.5f\n", checksum);

    free_grid(head, ny);
    free_grid(k, ny);
    return 0;
}
