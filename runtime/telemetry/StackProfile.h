// Samples of the master's stack, spread evenly over its processor time, in bounded space. They see
// what hooks cannot: the loops that the compiler refused, and code outside any loop.
#ifndef SPECC_RUNTIME_TELEMETRY_STACKPROFILE_H
#define SPECC_RUNTIME_TELEMETRY_STACKPROFILE_H

#include "platform/Backtraces.h"

#include <string>

namespace specc {

class StackProfile {
public:
  /// Safe in a signal handler. `Alone`: the master is running the program outside parallel blocks.
  void tick(bool Alone);
  std::string asJson(Seconds Origin) const;

private:
  struct Sample {
    Seconds At = 0;
    bool Alone = false;
    Backtrace Stack;
  };

  std::array<Sample, 2048> Samples;
  size_t Size = 0;
  uint64_t Ticks = 0;
  uint64_t TicksPerSample = 1;
};

} // namespace specc

#endif
