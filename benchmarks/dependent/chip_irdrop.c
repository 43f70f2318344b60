/* Static voltage drop on a chip's power mesh: nodal equations of a resistor
 * grid with supply bumps and block currents, relaxed in place by SOR.
 * args: 600 480 500
 * quick: 200 160 160
 * expect: parallel
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define VDD        0.85
#define BUMP_PITCH 40
#define G_BUMP     25.0
#define OMEGA      1.93
#define TOL        1e-13
#define AT(x, y)   ((y) * pitch + (x))

int nx = 600, ny = 480, max_sweeps = 500;
int pitch;          /* nx plus a dead node on either side */
double *volt;
double *g_east;     /* conductance to the node at x+1 */
double *g_north;    /* conductance to the node at y+1 */
double *g_supply;
double *load;       /* amps drawn */
long rnd_state = 1234567;

double rnd(void)
{
	rnd_state = (long)(rnd_state * 48271LL % 2147483647LL);
	return rnd_state / 2147483647.0;
}

double *new_layer(void)
{
	double *p = calloc((size_t)pitch * (ny + 2), sizeof(double));

	if (p == NULL) {
		printf("no memory\n");
		exit(1);
	}
	return p;
}

void build_mesh(void)
{
	int x, y;

	for (y = 1; y <= ny; y++) {
		for (x = 1; x <= nx; x++) {
			/* every eighth track is a wide strap */
			if (x < nx)
				g_east[AT(x, y)] = (y % 8 ? 2.0 : 9.0) * (0.95 + 0.1 * rnd());
			if (y < ny)
				g_north[AT(x, y)] = (x % 8 ? 1.5 : 7.0) * (0.95 + 0.1 * rnd());
			if (x % BUMP_PITCH == BUMP_PITCH / 2 && y % BUMP_PITCH == BUMP_PITCH / 2)
				g_supply[AT(x, y)] = G_BUMP;
			volt[AT(x, y)] = VDD;
		}
	}
}

void place_blocks(int count)
{
	while (count-- > 0) {
		int w = 2 + (int)(rnd() * nx / 5);
		int h = 2 + (int)(rnd() * ny / 5);
		int x0 = 1 + (int)(rnd() * (nx - w));
		int y0 = 1 + (int)(rnd() * (ny - h));
		double amps = 1e-5 + 7e-5 * rnd();
		int x, y;

		for (y = y0; y < y0 + h; y++)
			for (x = x0; x < x0 + w; x++)
				load[AT(x, y)] += amps;
	}
}

/* one pass over the mesh; returns the largest correction made */
double sweep(void)
{
	double biggest = 0;
	int x, y;

	for (y = 1; y <= ny; y++) {
		for (x = 1; x <= nx; x++) {
			int k = AT(x, y);
			double ge = g_east[k], gw = g_east[k - 1];
			double gn = g_north[k], gs = g_north[k - pitch];
			double in = ge * volt[k + 1] + gw * volt[k - 1]
			          + gn * volt[k + pitch] + gs * volt[k - pitch]
			          + g_supply[k] * VDD - load[k];
			double dv = OMEGA * (in / (ge + gw + gn + gs + g_supply[k]) - volt[k]);

			volt[k] += dv;
			if (fabs(dv) > biggest)
				biggest = fabs(dv);
		}
	}
	return biggest;
}

void report(void)
{
	double drawn = 0, fed = 0, sum = 0;
	int x, y, worst = AT(1, 1);

	for (y = 1; y <= ny; y++) {
		for (x = 1; x <= nx; x++) {
			int k = AT(x, y);

			drawn += load[k];
			fed += g_supply[k] * (VDD - volt[k]);
			sum += (VDD - volt[k]) * (1 + (x + 3 * y) % 5);
			if (volt[k] < volt[worst])
				worst = k;
		}
	}
	printf("drawn %.4f A, supplied %.4f A\n", drawn, fed);
	printf("worst drop %.3f mV at (%d, %d)\n",
	       1e3 * (VDD - volt[worst]), worst % pitch, worst / pitch);
	printf("checksum %.5f\n", sum);
}

int main(int argc, char **argv)
{
	double change = 1;
	int it;

	if (argc > 1) nx = atoi(argv[1]);
	if (argc > 2) ny = atoi(argv[2]);
	if (argc > 3) max_sweeps = atoi(argv[3]);
	if (nx < BUMP_PITCH || ny < BUMP_PITCH) {
		printf("usage: chip_irdrop nx ny sweeps (nx, ny >= %d)\n", BUMP_PITCH);
		return 1;
	}
	pitch = nx + 2;
	volt = new_layer();
	g_east = new_layer();
	g_north = new_layer();
	g_supply = new_layer();
	load = new_layer();
	build_mesh();
	place_blocks(60);

	for (it = 0; it < max_sweeps && change > TOL; it++)
		change = sweep();

	printf("%d sweeps, last correction %.2e V\n", it, change);
	report();
	return 0;
}
