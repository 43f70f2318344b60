#ifndef SCHEME_H
#define SCHEME_H

#define MAX_AGE 110
#define HORIZON 90

enum Status { ACTIVE, DEFERRED, PENSIONER, NUM_STATUS };

typedef struct Member {
    enum Status status;
    int         age;
    int         female;
    double      service;
    double      pay;        /* current salary, or salary on leaving */
} Member;

typedef struct Basis {
    const char *name;
    double      discount;
    double      inflation;
    double      realPayGrowth;
    double      improvement; /* yearly fall in mortality */
    int         retireAge;
} Basis;

extern double CashFlow[HORIZON];

void   ClearCashFlows(void);
double ValueMember(const Member *m, const Basis *b);

#endif
