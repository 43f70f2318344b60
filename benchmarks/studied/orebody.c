/* Estimates a copper block model from drill holes by inverse distance and prints its grade-tonnage table.
 * args: 200 82
 * quick: 60 30
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#define EXTENT      1000.0   /* metres, east and north */
#define DEPTH       300.0
#define COMPOSITE   10.0
#define RANGE       170.0
#define MAX_SAMPLES 16
#define MIN_SAMPLES 4
#define DENSITY     2.7
#define UNESTIMATED (-99.0)

/*--------------------------------------------------------------*/
/* Drill hole composites                                        */
/*--------------------------------------------------------------*/
typedef struct tagSAMPLE { double dEast, dNorth, dDepth, dGrade; } SAMPLE;
typedef struct tagNEAR   { double dDist2; const SAMPLE *pSample; } NEAR;

static SAMPLE  *g_pSamples;
static int      g_nSamples;
static unsigned g_uSeed = 29;

static void *GetMem(size_t cb)
{
    void *pv = malloc(cb);
    if (pv == NULL)
    {
        fprintf(stderr, "Out of memory (%zu bytes)\n", cb);
        exit(3);
    }
    return pv;
}

static double Rnd(void)
{
    g_uSeed = g_uSeed * 69069u + 1u;
    return (g_uSeed >> 8) / 16777216.0;
}

static void DrillHoles(int nHoles)
{
    int i, k, nPerHole = (int)(DEPTH / COMPOSITE);

    g_pSamples = GetMem(sizeof(SAMPLE) * nHoles * nPerHole);
    for (i = 0; i < nHoles; i++)
    {
        double dE = EXTENT * Rnd(), dN = EXTENT * Rnd(), dDrift = 0.4 * (Rnd() - 0.5);
        for (k = 0; k < nPerHole; k++)
        {
            SAMPLE *p = &g_pSamples[g_nSamples++];
            double dR;
            p->dDepth = (k + 0.5) * COMPOSITE;
            p->dEast  = dE + dDrift * p->dDepth;
            p->dNorth = dN;
            dR = pow((p->dEast - 520) / 300, 2) + pow((dN - 460) / 190, 2) + pow((p->dDepth - 160) / 90, 2);
            p->dGrade = (0.05 + 1.4 * exp(-dR)) * exp(Rnd() - 0.5);
        }
    }
}

/*--------------------------------------------------------------*/
/* Nearest composites inside the search ellipsoid               */
/*--------------------------------------------------------------*/
static int Search(double dE, double dN, double dZ, NEAR *pNear)
{
    int i, j, n = 0;

    for (i = 0; i < g_nSamples; i++)
    {
        const SAMPLE *p = &g_pSamples[i];
        double dx = p->dEast - dE, dy = 1.5 * (p->dNorth - dN), dz = 3.0 * (p->dDepth - dZ);
        double d2 = dx * dx + dy * dy + dz * dz;

        if (d2 > RANGE * RANGE || (n == MAX_SAMPLES && d2 >= pNear[n - 1].dDist2))
            continue;
        if (n < MAX_SAMPLES)
            n++;
        for (j = n - 1; j > 0 && pNear[j - 1].dDist2 > d2; j--)
            pNear[j] = pNear[j - 1];
        pNear[j].dDist2  = d2;
        pNear[j].pSample = p;
    }
    return n;
}

static int Estimate(double dE, double dN, double dZ, double *pdGrade)
{
    NEAR   aNear[MAX_SAMPLES];
    double dSum = 0, dWeights = 0;
    int    i, n = Search(dE, dN, dZ, aNear);

    if (n < MIN_SAMPLES)
        return 0;
    for (i = 0; i < n; i++)
    {
        double dW = 1.0 / (aNear[i].dDist2 + 1.0);
        dSum     += dW * aNear[i].pSample->dGrade;
        dWeights += dW;
    }
    *pdGrade = dSum / dWeights;
    return 1;
}

int main(int argc, char *argv[])
{
    int    nHoles, nSide, nBenches = (int)(DEPTH / COMPOSITE), nSkipped = 0, ix, iy, iz, n = 0;
    double *pdModel, dSize, dTonnes;

    if (argc < 3 || (nHoles = atoi(argv[1])) < 1 || (nSide = atoi(argv[2])) < 1)
    {
        fprintf(stderr, "Usage: OREBODY holes blocks-per-side\n");
        return 1;
    }
    DrillHoles(nHoles);
    dSize   = EXTENT / nSide;
    dTonnes = dSize * dSize * COMPOSITE * DENSITY;
    pdModel = GetMem(sizeof(double) * nSide * nSide * nBenches);

    for (iz = 0; iz < nBenches; iz++)
        for (iy = 0; iy < nSide; iy++)
            for (ix = 0; ix < nSide; ix++, n++)
                if (!Estimate((ix + 0.5) * dSize, (iy + 0.5) * dSize, (iz + 0.5) * COMPOSITE, &pdModel[n]))
                {
                    pdModel[n] = UNESTIMATED;
                    nSkipped++;
                }

    printf("%d composites, %d blocks, %d not estimated\n", g_nSamples, n, nSkipped);
    printf("CUTOFF %%       Mt   GRADE %%   METAL kt\n");
    for (iz = 0; iz <= 10; iz++)
    {
        double dOre = 0, dMetal = 0;
        for (ix = 0; ix < n; ix++)
            if (pdModel[ix] >= 0.1 * iz)
            {
                dOre   += dTonnes;
                dMetal += dTonnes * pdModel[ix] / 100;
            }
        printf("%8.2f %8.2f %9.4f %10.1f\n", 0.1 * iz, dOre / 1e6, dOre > 0 ? 100 * dMetal / dOre : 0.0, dMetal / 1e3);
    }
    free(pdModel);
    free(g_pSamples);
    return 0;
}
