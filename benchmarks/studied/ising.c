/* Scans the 2D Ising ferromagnet over temperature with the Metropolis rule.
 * args: 48 32 2900
 * quick: 48 32 120
 * expect: parallel
 */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define LMAX 128
#define NTMAX 200

static int L, nsweep;
static signed char s[LMAX][LMAX];
static double boltz[5];
static uint64_t state;
static double T[NTMAX], ener[NTMAX], magn[NTMAX];
static double cv[NTMAX], chi[NTMAX], binder[NTMAX];

static double ran(void)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (state >> 11) / 9007199254740992.0;
}

static void setup(int it)
{
    int i, j;

    state = 88172645463325252ULL + 1000003ULL * it;
    for (i = 0; i < 20; i++)
        ran();
    for (i = 0; i < L; i++)
        for (j = 0; j < L; j++)
            s[i][j] = 1;
    for (i = 0; i < 5; i++)
        boltz[i] = exp(-2.0 * i / T[it]);
}

static void sweep(void)
{
    int i, j;

    for (i = 0; i < L; i++) {
        int up = i ? i - 1 : L - 1, dn = i < L - 1 ? i + 1 : 0;
        for (j = 0; j < L; j++) {
            int lf = j ? j - 1 : L - 1, rt = j < L - 1 ? j + 1 : 0;
            int h = s[i][j] * (s[up][j] + s[dn][j] + s[i][lf] + s[i][rt]);
            if (h <= 0 || ran() < boltz[h])
                s[i][j] = -s[i][j];
        }
    }
}

/* energy and |magnetisation| per site */
static void measure(double *e, double *m)
{
    int i, j, bonds = 0, sum = 0;

    for (i = 0; i < L; i++)
        for (j = 0; j < L; j++) {
            bonds += s[i][j] * (s[(i + 1) % L][j] + s[i][(j + 1) % L]);
            sum += s[i][j];
        }
    *e = -(double)bonds / (L * L);
    *m = (double)abs(sum) / (L * L);
}

static double onsager(double t)
{
    double x = 1.0 - pow(sinh(2.0 / t), -4.0);
    return x > 0 ? pow(x, 0.125) : 0.0;
}

int main(int argc, char **argv)
{
    int nt, it, k, n, peak = 0;
    double e, m, e1, e2, m1, m2, m4;

    if (argc != 4) {
        fprintf(stderr, "usage: ising L ntemps nsweeps\n");
        return 1;
    }
    L = atoi(argv[1]);
    nt = atoi(argv[2]);
    nsweep = atoi(argv[3]);
    if (L < 4 || L > LMAX || nt < 2 || nt > NTMAX || nsweep < 10) {
        fprintf(stderr, "parameters out of range\n");
        return 1;
    }

    printf("#   T       E        |M|     exact      Cv       chi      U4\n");
    for (it = 0; it < nt; it++) {
        T[it] = 1.8 + 1.2 * it / (nt - 1);
        setup(it);
        for (k = 0; k < nsweep / 5; k++)
            sweep();
        e1 = e2 = m1 = m2 = m4 = 0;
        n = 0;
        for (k = 0; k < nsweep; k++) {
            sweep();
            if (k % 5)
                continue;
            measure(&e, &m);
            e1 += e;
            e2 += e * e;
            m1 += m;
            m2 += m * m;
            m4 += m * m * m * m;
            n++;
        }
        ener[it] = e1 / n;
        magn[it] = m1 / n;
        cv[it] = L * L * (e2 / n - ener[it] * ener[it]) / (T[it] * T[it]);
        chi[it] = L * L * (m2 / n - magn[it] * magn[it]) / T[it];
        binder[it] = 1.0 - m4 * n / (3.0 * m2 * m2);
        printf("%6.3f %8.4f %8.4f %8.4f %8.3f %9.3f %7.4f\n", T[it], ener[it],
               magn[it], onsager(T[it]), cv[it], chi[it], binder[it]);
    }
    for (it = 1; it < nt; it++)
        if (chi[it] > chi[peak])
            peak = it;
    printf("# susceptibility peaks at T = %.3f\n", T[peak]);
    return 0;
}
