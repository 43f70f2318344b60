// The performance model Tp = c1 * T1 / P + cInfinity * TInfinity + P * Ts.
#ifndef SPECC_SIMULATE_MODEL_H
#define SPECC_SIMULATE_MODEL_H

#include "Simulate/Machine.h"

namespace specc::trace {

struct Point {
  unsigned Slaves = 0;
  Seconds Time = 0;
};

struct Model {
  /// The work, and the critical path: the time with unlimited slaves that cost nothing.
  Seconds T1 = 0, TInfinity = 0;
  double C1 = 0, CInfinity = 0;
  /// What each slave adds.
  Seconds Ts = 0;
  /// The coefficient of determination.
  double Fit = 0;
};

Seconds criticalPath(const Trace &Run, Machine On);

/// By least squares. It needs three different numbers of slaves.
std::optional<Model> fitModel(Seconds T1, Seconds TInfinity, const std::vector<Point> &Curve);

} // namespace specc::trace

#endif
