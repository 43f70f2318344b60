#include <stdlib.h>
#include "bank.h"

enum { CAPACITY = 13, DOOR_TIME = 7, FLOOR_TIME = 2, HOUR = 3600, CLOSING = 11 * HOUR };

static int roll(unsigned long long *s, int n)
{
    *s = *s * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((*s >> 33) % n);
}

static void advance(Car *c, int now, DayLog *log)
{
    int moved = 0, ahead = 0;

    for (Rider **link = &c->riders; *link;) {
        Rider *r = *link;
        if (r->aboard && r->to == c->floor) {
            *link = r->next;
            free(r);
            c->load--;
            moved++;
            continue;
        }
        if (!r->aboard && r->from == c->floor && c->load < CAPACITY) {
            int wait = now - r->arrived;
            r->aboard = 1;
            c->load++;
            moved++;
            log->served++;
            log->waited += wait;
            if (wait > log->longest)
                log->longest = wait;
        }
        ahead |= ((r->aboard ? r->to : r->from) - c->floor) * c->dir > 0;
        link = &r->next;
    }
    if (moved) {
        c->busy_until = now + DOOR_TIME + moved;
    } else if (ahead) {
        c->floor += c->dir;
        c->busy_until = now + FLOOR_TIME;
        log->travel++;
    } else {
        c->dir = -c->dir;
    }
}

DayLog bank_run_day(int floors, int ncars, Dispatcher choose, unsigned day)
{
    static const int per_hour[11] = {350, 800, 400, 250, 450, 700, 500, 250, 300, 750, 300};
    unsigned long long seed = 977 + day * 2654435761ULL;
    Bank b = {.ncars = ncars};
    DayLog log = {0};
    int active = 0;

    for (int c = 0; c < ncars; c++)
        b.car[c].dir = 1;
    for (int now = 0; now < CLOSING || active; now++) {
        if (now < CLOSING && roll(&seed, HOUR) < per_hour[now / HOUR]) {
            Rider *r = calloc(1, sizeof *r);
            if (!r)
                abort();
            int office = 1 + roll(&seed, floors - 1);
            if (roll(&seed, CLOSING) > now)
                r->to = office;
            else
                r->from = office;
            r->arrived = now;
            Rider **end = &b.car[choose(&b, r)].riders;
            while (*end)
                end = &(*end)->next;
            *end = r;
            b.calls++;
        }
        active = 0;
        for (Car *c = b.car; c < b.car + ncars; c++) {
            if (c->riders && now >= c->busy_until)
                advance(c, now, &log);
            active |= c->riders != NULL;
        }
    }
    return log;
}
