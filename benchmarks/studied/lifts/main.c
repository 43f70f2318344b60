/* Compares lift dispatching rules for an office tower over many working days.
 * args: 24 65
 * quick: 24 3
 * expect: parallel
 */
#include <stdio.h>
#include <stdlib.h>
#include "bank.h"

static int in_turn(const Bank *b, const Rider *r)
{
    (void)r;
    return b->calls % b->ncars;
}

static int nearest(const Bank *b, const Rider *r)
{
    int pick = 0;
    for (int c = 1; c < b->ncars; c++)
        if (abs(b->car[c].floor - r->from) < abs(b->car[pick].floor - r->from))
            pick = c;
    return pick;
}

static int least_busy(const Bank *b, const Rider *r)
{
    int pick = 0, best = 0;
    for (int c = 0; c < b->ncars; c++) {
        int cost = abs(b->car[c].floor - r->from);
        for (const Rider *q = b->car[c].riders; q; q = q->next)
            cost += q->aboard ? 3 : 6;
        if (c == 0 || cost < best) {
            best = cost;
            pick = c;
        }
    }
    return pick;
}

static const struct {
    const char *name;
    Dispatcher choose;
} rules[] = {{"in turn", in_turn}, {"nearest", nearest}, {"least busy", least_busy}};

int main(int argc, char **argv)
{
    int floors = argc == 3 ? atoi(argv[1]) : 0;
    int days = argc == 3 ? atoi(argv[2]) : 0;
    if (floors < 3 || days < 1) {
        fprintf(stderr, "usage: lifts FLOORS DAYS\n");
        return 64;
    }
    printf("cars  rule        mean wait  longest  floors/day\n");
    for (int cars = 4; cars <= MAX_CARS; cars += 2) {
        for (size_t r = 0; r < sizeof rules / sizeof rules[0]; r++) {
            DayLog total = {0};
            for (int d = 0; d < days; d++) {
                DayLog day = bank_run_day(floors, cars, rules[r].choose, d);
                total.served += day.served;
                total.waited += day.waited;
                total.travel += day.travel;
                if (day.longest > total.longest)
                    total.longest = day.longest;
            }
            printf("%4d  %-10s %8.2f s %6d s %11ld\n", cars, rules[r].name,
                   (double)total.waited / total.served, total.longest, total.travel / days);
        }
    }
    return 0;
}
