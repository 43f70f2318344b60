// Simulates one entry of a loop on slaves, event by event.
//
// It runs the runtime's own engine. Samples stand in for memory, and costs for the clock.
#ifndef SPECC_SIMULATE_REGION_H
#define SPECC_SIMULATE_REGION_H

#include "Simulate/LoopModel.h"
#include "Simulate/Machine.h"

#include <functional>

namespace specc::trace {

struct RegionInput {
  const Block &Loop;
  const Durations &Native;
  const std::vector<Pattern> &Patterns;
  /// When the entry began in the traced run.
  Seconds Start = 0;
  /// The iterations before this one have run on the master.
  uint64_t First = 0;
  /// How much faster an iteration is on a sub-master, with that many slaves in all.
  std::function<double(unsigned)> NestedSpeedup;
  /// Its tasks run untracked, on remote slaves.
  bool IsProven = false;
};

struct SimulatedRegion {
  Seconds Time = 0;
  /// With tasks, and with iterations of its own.
  Seconds MasterBusy = 0;
  Seconds MasterComputing = 0;
  /// Of the busiest.
  Seconds SlaveBusy = 0;
  uint64_t Committed = 0, Squashed = 0;
  bool Forecasts = false, Splits = false;
};

SimulatedRegion simulateRegion(const RegionInput &Given, const Machine &On);

} // namespace specc::trace

#endif
