// What a trace says of one entry of a loop: how long its iterations take, and what ties them.
#ifndef SPECC_SIMULATE_LOOPMODEL_H
#define SPECC_SIMULATE_LOOPMODEL_H

#include "Trace/Trace.h"

namespace specc::trace {

/// The time of any run of iterations, from chunks of them.
class Durations {
public:
  explicit Durations(const std::vector<Chunk> &Chunks, double Scale = 1);

  uint64_t iterations() const { return Ends.back().Count; }
  Seconds upTo(uint64_t Iteration) const;
  /// The first chunk's end after that time, or else their number.
  uint64_t firstAfter(Seconds Time) const;
  Seconds of(uint64_t First, uint64_t Count) const { return upTo(First + Count) - upTo(First); }

private:
  std::vector<Chunk> Ends{{}};
};

/// A sample, repeated as often as it takes to cover any iterations.
struct Pattern {
  explicit Pattern(const Sample &Seen);

  const Sample *Source;
  /// The short tasks after the first, and their mean count.
  std::vector<const SampledTask *> Cycle;
  uint64_t Unit = 1;
  /// The time of each version, relative to the original loop's.
  double Tracked = 1, Forecast = 0, Head = 1, Tail = 0;
  /// The sample shows those times.
  bool Timed = false;
  /// The forecast can be extrapolated.
  bool Leaps = false;
  /// What a task costs whatever its length, and the lines that it then touches.
  Seconds Fixed = 0;
  double FixedReads = 0, FixedWrites = 0;
  /// For each iteration.
  double Reads = 0, Writes = 0, Log = 0, Effects = 0;

  /// What iterations from `First` on read of the changes that those from `Base` up to `First` make.
  std::vector<Need> needsOf(uint64_t Base, uint64_t First, uint64_t Count) const;
};

/// The patterns of a loop, in the order of time.
std::vector<Pattern> patternsOf(const Trace &Run, uint64_t Block);

} // namespace specc::trace

#endif
