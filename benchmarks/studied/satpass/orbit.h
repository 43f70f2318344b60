#ifndef ORBIT_H
#define ORBIT_H

#define EARTH_RADIUS_KM 6378.137
#define RAD(d) ((d) * 0.017453292519943295)

typedef struct { double x, y, z; } Vec3;

typedef struct {
    char   name[24];
    double semiMajor, ecc, incl, node, argPerigee, meanAnomaly;
    double meanMotion, nodeRate, perigeeRate;   // filled in by Orbit_Prepare
} Orbit;

void   Orbit_Prepare(Orbit *o);
Vec3   Orbit_EarthFixed(const Orbit *o, double seconds);
Vec3   Site_Zenith(double latDeg, double lonDeg);
double Site_Elevation(Vec3 zenith, Vec3 satellite);

#endif
