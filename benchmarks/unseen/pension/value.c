#include <math.h>
#include "scheme.h"

#define ACCRUAL      (1.0 / 60.0)
#define SPOUSE_SHARE 0.5
#define PROP_MARRIED 0.75
#define INCREASE_CAP 0.035

double CashFlow[HORIZON];

/* Makeham parameters, male then female */
static const struct { double a, b, c; } Mortality[2] = {
    { 0.00040, 0.0000180, 1.104 },
    { 0.00025, 0.0000085, 1.109 }
};

static const struct { int below; double rate; } Withdrawal[] = {
    { 30, 0.12 }, { 40, 0.07 }, { 50, 0.04 }, { 60, 0.02 }, { MAX_AGE + 1, 0.0 }
};

static double DeathRate(int age, int female, int year, const Basis *b)
{
    if (age >= MAX_AGE)
        return 1.0;
    double mu = Mortality[female].a + Mortality[female].b * pow(Mortality[female].c, age);
    return 1.0 - exp(-mu * pow(1.0 - b->improvement, year));
}

static double LeavingRate(int age)
{
    int band = 0;
    while (age >= Withdrawal[band].below)
        band++;
    return Withdrawal[band].rate;
}

void ClearCashFlows(void)
{
    for (int t = 0; t < HORIZON; t++)
        CashFlow[t] = 0.0;
}

/* Present value of accrued benefits. Expected payments are added to CashFlow. */
double ValueMember(const Member *m, const Basis *b)
{
    double inService = m->status == ACTIVE ? 1.0 : 0.0;
    double linked    = m->service * m->pay * ACCRUAL;
    double preserved = (1.0 - inService) * linked;
    double increase  = fmin(b->inflation, INCREASE_CAP);
    double alive = 1.0, spouseAlive = PROP_MARRIED, pv = 0.0;
    int    spouseAge = m->age + (m->female ? 3 : -3);

    for (int t = 0; t < HORIZON && alive + spouseAlive > 1e-9; t++) {
        int    age     = m->age + t;
        int    retired = m->status == PENSIONER || age >= b->retireAge;
        double pension = preserved + inService * linked;
        double paid    = (1.0 - alive) * spouseAlive * SPOUSE_SHARE * pension;

        if (retired)
            paid += alive * pension;
        CashFlow[t] += paid;
        pv += paid * pow(1.0 + b->discount, -(t + 0.5));

        if (inService > 0.0) {
            double leavers = retired ? inService : inService * LeavingRate(age);
            preserved += leavers * linked;
            inService -= leavers;
            linked    *= 1.0 + b->inflation + b->realPayGrowth;
        }
        preserved   *= 1.0 + increase;
        alive       *= 1.0 - DeathRate(age, m->female, t, b);
        spouseAlive *= 1.0 - DeathRate(spouseAge + t, !m->female, t, b);
    }
    return pv;
}
