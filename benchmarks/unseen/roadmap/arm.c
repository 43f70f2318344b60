#include <math.h>
#include "arm.h"
#define STEP 0.02 /* radians between collision checks */

double pose_dist(const struct pose *a, const struct pose *b)
{
	double s = 0;

	for (int j = 0; j < DOF; j++)
		s += (a->q[j] - b->q[j]) * (a->q[j] - b->q[j]);
	return sqrt(s);
}

bool pose_free(struct world *w, const struct pose *p)
{
	double x = 0, y = 0, heading = 0;

	w->checks++;
	for (int j = 0; j < DOF; j++) {
		heading += p->q[j];
		double c = cos(heading), s = sin(heading);

		for (const struct disc *o = w->obs; o != w->obs + w->n_obs; o++) {
			double t = (o->x - x) * c + (o->y - y) * s;

			t = t < 0 ? 0 : t > w->link[j] ? w->link[j] : t;
			double ex = x + t * c - o->x, ey = y + t * s - o->y;
			double reach = o->r + w->margin;

			if (ex * ex + ey * ey < reach * reach)
				return false;
		}
		x += w->link[j] * c;
		y += w->link[j] * s;
	}
	return true;
}

bool motion_free(struct world *w, const struct pose *a, const struct pose *b)
{
	int steps = (int)ceil(pose_dist(a, b) / STEP);
	struct pose p;

	for (int i = 1; i < steps; i++) {
		for (int j = 0; j < DOF; j++)
			p.q[j] = a->q[j] + (b->q[j] - a->q[j]) * i / steps;
		if (!pose_free(w, &p))
			return false;
	}
	return true;
}
