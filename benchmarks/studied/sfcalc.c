/* Computes X-ray structure factors of a P212121 crystal and the R factor of a shaken model.
 * args: 1150 2.5
 * quick: 150 3.8
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define MAXATM 20000
#define MAXREF 400000
#define NSYM   4
#define NSHELL 10
#define TWOPI  6.283185307179586

/* two-Gaussian approximations to the form factors of C, N, O and S */
static const double FA[4][2] = {{3.3, 2.5}, {3.5, 3.2}, {3.6, 4.1}, {7.0, 8.2}};
static const double FB[4][2] = {{24., 1.1}, {19., 1.2}, {15., 1.3}, {25., 1.4}};

static const int ROT[NSYM][3] = {{1,1,1}, {-1,-1,1}, {-1,1,-1}, {1,-1,-1}};
static const double TRN[NSYM][3] = {{0,0,0}, {.5,0,.5}, {0,.5,.5}, {.5,.5,0}};

double cell[3] = {41.2, 53.7, 62.9};
int    natom, nref;
double xyz[MAXATM][3], biso[MAXATM];
int    ityp[MAXATM];
int    hkl[MAXREF][3];
double stol2[MAXREF], fobs[MAXREF], fcal[MAXREF], phobs[MAXREF], phcal[MAXREF];

double ranf(void)
{
    return rand() / (RAND_MAX + 1.0);
}

/* a random chain, in fractional coordinates */
void mkmodl(void)
{
    int i, j;
    double u;

    for (i = 0; i < natom; i++) {
        for (j = 0; j < 3; j++)
            xyz[i][j] = i ? xyz[i-1][j] + 3.0 * (ranf() - 0.5) / cell[j] : 0.2;
        biso[i] = 12.0 + 25.0 * ranf();
        u = ranf();
        ityp[i] = u < 0.63 ? 0 : u < 0.80 ? 1 : u < 0.99 ? 2 : 3;
    }
}

void genhkl(double dmin)
{
    int h, k, l;
    double s;

    for (h = 0; h <= cell[0] / dmin; h++)
        for (k = 0; k <= cell[1] / dmin; k++)
            for (l = 0; l <= cell[2] / dmin; l++) {
                s = pow(h / cell[0], 2) + pow(k / cell[1], 2) + pow(l / cell[2], 2);
                if (s == 0.0 || s > 1.0 / (dmin * dmin)) continue;
                /* screw axis absences */
                if ((h == 0) + (k == 0) + (l == 0) == 2 && (h + k + l) % 2) continue;
                if (nref == MAXREF) {
                    fprintf(stderr, " *** too many reflections, raise MAXREF\n");
                    exit(1);
                }
                hkl[nref][0] = h;
                hkl[nref][1] = k;
                hkl[nref][2] = l;
                stol2[nref++] = 0.25 * s;
            }
}

void sfcalc(double *f, double *phi)
{
    int ir, ia, is, j;
    double a, b, t, arg, f0[4];

    for (ir = 0; ir < nref; ir++) {
        for (j = 0; j < 4; j++)
            f0[j] = FA[j][0] * exp(-FB[j][0] * stol2[ir]) + FA[j][1] * exp(-FB[j][1] * stol2[ir]);
        a = b = 0.0;
        for (ia = 0; ia < natom; ia++) {
            t = f0[ityp[ia]] * exp(-biso[ia] * stol2[ir]);
            for (is = 0; is < NSYM; is++) {
                arg = 0.0;
                for (j = 0; j < 3; j++)
                    arg += hkl[ir][j] * (ROT[is][j] * xyz[ia][j] + TRN[is][j]);
                a += t * cos(TWOPI * arg);
                b += t * sin(TWOPI * arg);
            }
        }
        f[ir] = sqrt(a * a + b * b);
        phi[ir] = atan2(b, a);
    }
}

int main(int argc, char **argv)
{
    int i, j, n[NSHELL] = {0};
    double dmin, top[NSHELL] = {0}, bot[NSHELL] = {0}, fom[NSHELL] = {0}, st = 0, sb = 0;

    natom = argc > 1 ? atoi(argv[1]) : 400;
    dmin = argc > 2 ? atof(argv[2]) : 3.0;
    if (natom < 1 || natom > MAXATM || dmin < 0.5 || dmin > 10.0) {
        fprintf(stderr, "usage: sfcalc natom dmin\n");
        return 1;
    }
    srand(19);
    mkmodl();
    genhkl(dmin);
    printf(" %d atoms, %d unique reflections to %.2f A\n", natom, nref, dmin);
    sfcalc(fobs, phobs);
    for (i = 0; i < natom; i++)
        for (j = 0; j < 3; j++)
            xyz[i][j] += 0.6 * (ranf() - 0.5) / cell[j];
    sfcalc(fcal, phcal);

    for (i = 0; i < nref; i++) {
        j = (int)(NSHELL * pow(2.0 * dmin * sqrt(stol2[i]), 3));
        if (j >= NSHELL) j = NSHELL - 1;
        n[j]++;
        top[j] += fabs(fobs[i] - fcal[i]);
        bot[j] += fobs[i];
        fom[j] += cos(phobs[i] - phcal[i]);
    }
    printf("   dmin   nref      <Fo>       R  <cos dphi>\n");
    for (j = 0; j < NSHELL; j++) {
        if (n[j] == 0) continue;
        printf("%7.2f%7d%10.2f%8.4f%12.4f\n", dmin / cbrt((j + 1.0) / NSHELL), n[j],
               bot[j] / n[j], top[j] / bot[j], fom[j] / n[j]);
        st += top[j];
        sb += bot[j];
    }
    printf(" overall R = %.6f\n", st / sb);
    return 0;
}
