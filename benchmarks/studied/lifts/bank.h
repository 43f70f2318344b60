#ifndef BANK_H
#define BANK_H

#define MAX_CARS 8

typedef struct Rider {
    int from, to, arrived, aboard;
    struct Rider *next;
} Rider;

typedef struct {
    int floor, dir, load, busy_until;
    Rider *riders; /* assigned to this car, waiting or aboard */
} Car;

typedef struct {
    int ncars, calls;
    Car car[MAX_CARS];
} Bank;

typedef struct {
    long served, waited, travel;
    int longest;
} DayLog;

/* Returns the car that is to answer a new call. */
typedef int (*Dispatcher)(const Bank *, const Rider *);

DayLog bank_run_day(int floors, int ncars, Dispatcher choose, unsigned day);

#endif
