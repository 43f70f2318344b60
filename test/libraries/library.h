/* A library that specc does not build. */
#include <setjmp.h>
#include <stdio.h>

struct workspace {
  int used;
  double values[200];
};

unsigned churn(unsigned seed);
double integrate(double (*function)(double, void *), void *context, struct workspace *scratch);
long double pack(unsigned char *target, const unsigned char *source, int size);
void store(unsigned *target, unsigned value);
unsigned keyed(unsigned seed, int rekeys);
unsigned logged(unsigned seed, int how);
void row(FILE *file, unsigned seed);
unsigned successor(const unsigned *value);
unsigned follow(unsigned *const *place, const int *limit);
unsigned misbehave(unsigned seed, int how, jmp_buf landing);
