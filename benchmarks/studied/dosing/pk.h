#ifndef PK_H
#define PK_H

#define N_MIC 6

/* Two compartments with renal and saturable elimination. Units: mg, L, h. */
typedef struct {
    double cl, v1, v2, q, vmax, km;
} patient_t;

typedef struct {
    const char *label;
    double dose, interval, duration;
} regimen_t;

/* Exposure on the third day of treatment. */
typedef struct {
    double auc, trough;
    double hours_above[N_MIC];
} exposure_t;

patient_t *cohort_draw(int n, unsigned seed);
int pk_simulate(const patient_t *p, const regimen_t *reg, exposure_t *out);

#endif
