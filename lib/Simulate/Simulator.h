// Predicts a parallel run from the trace of a sequential one.
//
// Each node of the trace's tree is simulated once for each number of slaves that it may get: a loop
// in place, on slaves or through the blocks inside it, whichever is fastest, and a sequence through
// the runtime's tree of futures. Nested blocks share the slaves evenly.
#ifndef SPECC_SIMULATE_SIMULATOR_H
#define SPECC_SIMULATE_SIMULATOR_H

#include "Simulate/Machine.h"

namespace specc::trace {

struct LoopOutcome {
  /// Over the entries that run in parallel.
  Seconds Sequential = 0, Parallel = 0, MasterBusy = 0;
  uint64_t Committed = 0, Squashed = 0, Iterations = 0;
  /// The sequential time of the entries on which slaves are given up.
  Seconds Lost = 0;
  bool InPlace = false, Forecasts = false, Splits = false, Sampled = true;
  bool InTeam = false;
};

struct Simulation {
  Seconds Time = 0;
  double Speedup = 1;
  /// The sequential time over the processor time of the busiest process.
  double Spread = 1;
  /// By block.
  std::map<uint64_t, LoopOutcome> Loops;
};

/// The trace must have a tree.
Simulation simulate(const Trace &Run, const Machine &On);

} // namespace specc::trace

#endif
