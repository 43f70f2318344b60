#ifndef ARM_H
#define ARM_H
#include <stdbool.h>

#define DOF 5
struct pose { double q[DOF]; };
struct disc { double x, y, r; };

struct world {
	double link[DOF];
	double margin;
	struct disc *obs;
	int n_obs;
	unsigned long checks;
};

double pose_dist(const struct pose *a, const struct pose *b);
bool pose_free(struct world *w, const struct pose *p);
bool motion_free(struct world *w, const struct pose *a, const struct pose *b);

#endif
