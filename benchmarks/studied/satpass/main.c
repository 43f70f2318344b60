/* Predicts the passes of a catalogue of satellites over an amateur radio station.
 * args: 175 14
 * quick: 25 4
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include "orbit.h"

#define HORIZON RAD(8.0)
#define STEP_S  30.0

typedef struct Pass
{
    double rise, set, peak;
    struct Pass *next;
} Pass;

static double Spread(int index, double root)
{
    return fmod((index + 1) * sqrt(root), 1.0);
}

static void InventSatellite(Orbit *o, int i)
{
    snprintf(o->name, sizeof o->name, "CUBE-%03d", i + 1);
    o->semiMajor = EARTH_RADIUS_KM + 550 + 900 * Spread(i, 2);
    o->ecc = 0.025 * Spread(i, 3);
    o->incl = RAD(20 + 80 * Spread(i, 5));
    o->node = RAD(360 * Spread(i, 7));
    o->argPerigee = RAD(360 * Spread(i, 11));
    o->meanAnomaly = RAD(360 * Spread(i, 13));
    Orbit_Prepare(o);
}

// Bisects between a time below the horizon and a time above it.
static double Crossing(const Orbit *o, Vec3 site, double below, double above)
{
    while (fabs(above - below) > 0.05)
    {
        double mid = 0.5 * (below + above);
        if (Site_Elevation(site, Orbit_EarthFixed(o, mid)) > HORIZON)
            above = mid;
        else
            below = mid;
    }
    return above;
}

static Pass *FindPasses(const Orbit *o, Vec3 site, double span)
{
    Pass *head = NULL, **tail = &head, *current = NULL;
    for (double t = 0; t < span || (current && t < span + 3600); t += STEP_S)
    {
        double el = Site_Elevation(site, Orbit_EarthFixed(o, t));
        if (el > HORIZON)
        {
            if (!current)
            {
                if (!(current = calloc(1, sizeof *current)))
                {
                    fputs("satpass: out of memory\n", stderr);
                    exit(1);
                }
                current->rise = t > 0 ? Crossing(o, site, t - STEP_S, t) : 0;
                *tail = current;
                tail = &current->next;
            }
            current->peak = fmax(current->peak, el);
            current->set = t;
        }
        else if (current)
        {
            current->set = Crossing(o, site, t, t - STEP_S);
            current = NULL;
        }
    }
    return head;
}

static const char *Timestamp(double seconds)
{
    static char text[48];
    long s = lround(seconds);
    snprintf(text, sizeof text, "day %2ld %02ld:%02ld:%02ld", s / 86400, s / 3600 % 24, s / 60 % 60, s % 60);
    return text;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 40;
    double days = argc > 2 ? atof(argv[2]) : 4;
    Vec3 home = Site_Zenith(52.2, 5.4);
    double totalAirtime = 0;
    int totalPasses = 0;

    for (int i = 0; i < count; ++i)
    {
        Orbit sat;
        InventSatellite(&sat, i);

        Pass best = { 0 };
        int n = 0;
        for (Pass *p = FindPasses(&sat, home, days * 86400), *next; p; p = next)
        {
            if (p->peak > best.peak)
                best = *p;
            totalAirtime += p->set - p->rise;
            ++n;
            next = p->next;
            free(p);
        }
        totalPasses += n;
        if (n == 0)
            printf("%s  never rises\n", sat.name);
        else
            printf("%s %4d passes, best %s, %4.0f s, %4.1f deg\n", sat.name, n,
                   Timestamp(best.rise), best.set - best.rise, best.peak / RAD(1));
    }
    printf("%d passes, %.3f hours of air time\n", totalPasses, totalAirtime / 3600);
    return 0;
}
