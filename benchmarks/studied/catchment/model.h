#ifndef MODEL_H
#define MODEL_H

enum { P_MELT, P_FC, P_BETA, P_PERC, P_KFAST, P_KSLOW, NPAR };

typedef struct {
    int     ndays;
    double *rain;   /* mm/day */
    double *temp;   /* deg C  */
    double *pet;    /* mm/day */
} Forcing;

typedef double (*Objective)(const double *obs, const double *sim, int n);

double *dvector(int n);
void    run_model(const Forcing *met, const double *par, double *flow);
double  nash_sutcliffe(const double *obs, const double *sim, int n);
double  log_nash_sutcliffe(const double *obs, const double *sim, int n);

#endif
