/* Steady temperature of a plate with hot components, by successive over-relaxation.
 * args: 1000 230
 * quick: 200 75
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXN 2000
#define PI 3.14159265358979323846
#define TOLERANCE 1e-7
#define NCHIPS 12

static double temp[MAXN + 2][MAXN + 2];
static double power[MAXN + 2][MAXN + 2];
static int n;

static void setup(void)
{
    int i, j, c;

    for (i = 0; i <= n + 1; i++)
        for (j = 0; j <= n + 1; j++)
            temp[i][j] = 20.0;

    /* the top edge touches a hot pipe, the left edge a cold one */
    for (i = 0; i <= n + 1; i++) {
        temp[0][i] = 20.0 + 60.0 * sin(PI * i / (n + 1));
        temp[i][0] = 20.0 - 15.0 * sin(PI * i / (n + 1));
    }

    for (c = 0; c < NCHIPS; c++) {
        int top = 1 + (c * 37 + 11) % 90 * n / 100;
        int left = 1 + (c * 53 + 29) % 90 * n / 100;
        for (i = top; i < top + n / 15; i++)
            for (j = left; j < left + n / 15; j++)
                power[i][j] += (4000.0 + 900.0 * c) / ((double)n * n);
    }
}

/* One pass over the interior. Returns the largest change. */
static double sweep(double omega)
{
    double worst = 0.0;
    int i, j;

    for (i = 1; i <= n; i++) {
        for (j = 1; j <= n; j++) {
            double avg = 0.25 * (temp[i - 1][j] + temp[i + 1][j] + temp[i][j - 1] +
                                 temp[i][j + 1] + power[i][j]);
            double change = omega * (avg - temp[i][j]);
            temp[i][j] += change;
            if (fabs(change) > worst)
                worst = fabs(change);
        }
    }
    return worst;
}

int main(int argc, char **argv)
{
    int max_sweeps, sweeps = 0, i, j, hot_i = 1, hot_j = 1;
    double omega, change, checksum = 0.0;

    if (argc != 3) {
        fprintf(stderr, "usage: %s grid_size max_sweeps\n", argv[0]);
        return 1;
    }
    n = atoi(argv[1]);
    max_sweeps = atoi(argv[2]);
    if (n < 2 || n > MAXN) {
        fprintf(stderr, "grid size must be between 2 and %d\n", MAXN);
        return 1;
    }

    setup();
    omega = 2.0 / (1.0 + sin(PI / (n + 1)));
    do {
        change = sweep(omega);
        sweeps++;
    } while (change > TOLERANCE && sweeps < max_sweeps);

    for (i = 1; i <= n; i++) {
        for (j = 1; j <= n; j++) {
            checksum += temp[i][j] * (1 + (i + 3 * j) % 5);
            if (temp[i][j] > temp[hot_i][hot_j]) {
                hot_i = i;
                hot_j = j;
            }
        }
    }
    printf("%d sweeps, last change %.6e\n", sweeps, change);
    printf("hottest %.4f C at (%d, %d)\n", temp[hot_i][hot_j], hot_i, hot_j);
    printf("checksum %.10e\n", checksum);
    return 0;
}
