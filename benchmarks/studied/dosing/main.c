/* Compares antibiotic infusion regimens in a virtual patient population.
 * args: 1350
 * quick: 60
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include "pk.h"

static const regimen_t regimens[] = {
    { "2 g q8h, 30 min", 2000, 8, 0.5 },
    { "4 g q8h, 30 min", 4000, 8, 0.5 },
    { "4 g q6h, 30 min", 4000, 6, 0.5 },
    { "4 g q8h, 4 h",    4000, 8, 4.0 },
    { "3 g q6h, 3 h",    3000, 6, 3.0 },
    { "12 g continuous", 4000, 8, 8.0 },
};
#define N_REGIMENS ((int)(sizeof regimens / sizeof *regimens))

static void summarise(const regimen_t *reg, const exposure_t *ex, int n)
{
    int attained[N_MIC] = { 0 }, toxic = 0;
    double auc = 0.0;

    for (int i = 0; i < n; i++) {
        auc += ex[i].auc;
        toxic += ex[i].trough > 100.0;
        for (int m = 0; m < N_MIC; m++)
            attained[m] += ex[i].hours_above[m] >= 12.0;
    }
    printf("%-16s %8.2f %6d", reg->label, auc / n, toxic);
    for (int m = 0; m < N_MIC; m++)
        printf(" %5.1f", 100.0 * attained[m] / n);
    printf("\n");
}

int main(int argc, char **argv)
{
    int status = 1;
    int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 100;
    patient_t *cohort = NULL;
    exposure_t *ex = NULL;

    if (n < 1) {
        fprintf(stderr, "cohort size must be positive\n");
        goto done;
    }
    cohort = cohort_draw(n, 5150);
    ex = malloc(n * sizeof *ex);
    if (!cohort || !ex)
        goto done;

    printf("regimen             AUC24  toxic  %% on target at MIC 2, 4 ... 64\n");
    for (int r = 0; r < N_REGIMENS; r++) {
        for (int i = 0; i < n; i++) {
            if (pk_simulate(&cohort[i], &regimens[r], &ex[i]) != 0) {
                fprintf(stderr, "integration failed for patient %d\n", i);
                goto done;
            }
        }
        summarise(&regimens[r], ex, n);
    }
    status = 0;
done:
    free(ex);
    free(cohort);
    return status;
}
