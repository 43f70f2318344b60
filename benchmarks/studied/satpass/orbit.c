// Kepler orbits with secular J2 drift, seen from a spherical Earth.
#include <math.h>
#include "orbit.h"

static const double kMu = 398600.4418;
static const double kJ2 = 1.08263e-3;
static const double kEarthRate = 7.292115e-5;

void Orbit_Prepare(Orbit *o)
{
    double p = o->semiMajor * (1 - o->ecc * o->ecc) / EARTH_RADIUS_KM;
    double c = cos(o->incl);
    o->meanMotion = sqrt(kMu / pow(o->semiMajor, 3));
    double k = 1.5 * kJ2 * o->meanMotion / (p * p);
    o->nodeRate = -k * c;
    o->perigeeRate = 0.5 * k * (5 * c * c - 1);
}

static double SolveKepler(double m, double e)
{
    double anomaly = m;
    for (int tries = 0; tries < 20; ++tries)
    {
        double step = (anomaly - e * sin(anomaly) - m) / (1 - e * cos(anomaly));
        anomaly -= step;
        if (fabs(step) < 1e-9)
            break;
    }
    return anomaly;
}

static Vec3 TurnZ(Vec3 v, double a)
{
    return (Vec3){ v.x * cos(a) - v.y * sin(a), v.x * sin(a) + v.y * cos(a), v.z };
}

Vec3 Orbit_EarthFixed(const Orbit *o, double seconds)
{
    double e = SolveKepler(fmod(o->meanAnomaly + o->meanMotion * seconds, 2 * M_PI), o->ecc);
    Vec3 v = { o->semiMajor * (cos(e) - o->ecc), o->semiMajor * sqrt(1 - o->ecc * o->ecc) * sin(e), 0 };
    v = TurnZ(v, o->argPerigee + o->perigeeRate * seconds);
    v = (Vec3){ v.x, v.y * cos(o->incl), v.y * sin(o->incl) };
    return TurnZ(v, o->node + (o->nodeRate - kEarthRate) * seconds);
}

Vec3 Site_Zenith(double latDeg, double lonDeg)
{
    return TurnZ((Vec3){ cos(RAD(latDeg)), 0, sin(RAD(latDeg)) }, RAD(lonDeg));
}

double Site_Elevation(Vec3 up, Vec3 s)
{
    Vec3 d = { s.x - EARTH_RADIUS_KM * up.x, s.y - EARTH_RADIUS_KM * up.y, s.z - EARTH_RADIUS_KM * up.z };
    return asin((d.x * up.x + d.y * up.y + d.z * up.z) / sqrt(d.x * d.x + d.y * d.y + d.z * d.z));
}
