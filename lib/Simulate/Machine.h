// The machine that a run is simulated on.
#ifndef SPECC_SIMULATE_MACHINE_H
#define SPECC_SIMULATE_MACHINE_H

#include "Trace/Trace.h"
#include "support/Hints.h"

namespace specc::trace {

struct Machine {
  /// Stands for "unlimited".
  static constexpr unsigned MostSlaves = 4096;

  unsigned Slaves = 2;
  unsigned Submasters = MostSlaves;
  bool Speculates = true;
  /// The slaves are across a network, so all data travels, and proven loops run on copies.
  bool Remote = false;
  Costs Cost;
  /// One way.
  Seconds Latency = 0;
  /// Of the master's link in each direction, in bytes a second.
  double Bandwidth = 1e18;
  /// Relative to the traced machine.
  double Speed = 1;
  /// Tasks are tracked for free, and the runtime never waits to see whether they would pay.
  bool Ideal = false;
  /// For every loop.
  Hint Advice;

  /// With the costs that the trace measured.
  static Machine of(const Trace &Run);
};

} // namespace specc::trace

#endif
