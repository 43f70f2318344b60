/* Values the accrued liabilities of a final-salary pension scheme on a central basis and under six sensitivities.
 * args: 58000 2024
 * quick: 2000 2024
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include "scheme.h"

static const Basis Bases[] = {
    /* name            disc   infl   pay    impr    NRA */
    { "Central",       0.045, 0.028, 0.010, 0.0125, 65 },
    { "Discount -1%",  0.035, 0.028, 0.010, 0.0125, 65 },
    { "Discount +1%",  0.055, 0.028, 0.010, 0.0125, 65 },
    { "Inflation +1%", 0.045, 0.038, 0.010, 0.0125, 65 },
    { "No real pay",   0.045, 0.028, 0.000, 0.0125, 65 },
    { "Longer lives",  0.045, 0.028, 0.010, 0.0200, 65 },
    { "Retire at 62",  0.045, 0.028, 0.010, 0.0125, 62 }
};
#define NUM_BASES (int)(sizeof Bases / sizeof Bases[0])

static unsigned long Seed;

static int Between(int lo, int hi)
{
    Seed = (Seed * 1103515245UL + 12345UL) & 0x7fffffffUL;
    return lo + (int)((Seed >> 8) % (unsigned long)(hi - lo + 1));
}

int main(int argc, char **argv)
{
    int count = argc == 3 ? atoi(argv[1]) : 0;
    if (count <= 0) {
        fputs("Usage: pension MEMBERS SEED\n", stderr);
        return 2;
    }
    Seed = strtoul(argv[2], NULL, 10);

    Member *roll = malloc(count * sizeof(Member));
    if (roll == NULL) {
        fputs("Not enough memory for the membership roll\n", stderr);
        return 1;
    }
    for (int i = 0; i < count; i++) {
        Member *m  = &roll[i];
        m->age     = Between(22, 90);
        m->female  = Between(0, 99) < 46;
        m->status  = m->age >= 65 ? PENSIONER : Between(0, 9) < 6 ? ACTIVE : DEFERRED;
        m->service = Between(1, m->age < 60 ? m->age - 20 : 40);
        m->pay     = Between(19000, 52000) + 600.0 * m->service;
    }

    printf("%-14s %10s %10s %10s %10s %8s\n", "Basis (m)", "Active", "Deferred", "Pensioner", "Total", "Change");
    double central = 0.0;
    for (int s = 0; s < NUM_BASES; s++) {
        double liability[NUM_STATUS] = { 0.0 };

        ClearCashFlows();
        for (int i = 0; i < count; i++)
            liability[roll[i].status] += ValueMember(&roll[i], &Bases[s]) / 1e6;

        double total = liability[ACTIVE] + liability[DEFERRED] + liability[PENSIONER];
        if (s == 0)
            central = total;
        printf("%-14s %10.2f %10.2f %10.2f %10.2f %+7.2f%%\n", Bases[s].name, liability[ACTIVE],
               liability[DEFERRED], liability[PENSIONER], total, 100.0 * (total / central - 1.0));
        printf("    outgo every tenth year:");
        for (int t = 0; t < HORIZON; t += 10)
            printf(" %.1f", CashFlow[t] / 1e6);
        printf("\n");
    }
    free(roll);
    return 0;
}
