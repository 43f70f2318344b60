// What is counted of each block.
#ifndef SPECC_RUNTIME_TELEMETRY_COUNTS_H
#define SPECC_RUNTIME_TELEMETRY_COUNTS_H

#include "memory/Patch.h"
#include "platform/System.h"
#include "support/Settings.h"

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace specc {

struct BlockStatistics {
  struct Conflict {
    /// Indices of sites. Without one, the address tells the library's state.
    uint64_t Read = 0;
    uint64_t Write = 0;
    Address Hidden = 0;

    auto operator<=>(const Conflict &) const = default;
  };

  uint64_t Committed = 0;
  uint64_t Squashed = 0;
  /// Committed tasks that had started before all earlier ones were committed.
  uint64_t Ahead = 0;
  uint64_t IterationsOnSlaves = 0;
  uint64_t IterationsInPlace = 0;
  uint64_t Forecasts = 0;
  uint64_t Leaps = 0;
  uint64_t Tails = 0;
  /// Tasks that a sub-master committed. They count in `Committed` too.
  uint64_t BySubmasters = 0;
  /// Of a stage: committed tasks that had finished before an earlier stage,
  uint64_t Overtook = 0;
  /// that had been running or finished while an earlier one was squashed,
  uint64_t Survived = 0;
  /// and that had started from a guess that a pragma made.
  uint64_t OnGuesses = 0;
  /// Squashed tasks whose path was not taken.
  uint64_t WrongPath = 0;
  /// Calls that ran in place beside others.
  uint64_t Forks = 0;
  /// The time from entry to exit, the part of that on several cores, and the work done there.
  Seconds Wall = 0;
  Seconds ParallelWall = 0;
  Seconds ParallelWork = 0;
  /// The slaves' time in squashed tasks.
  Seconds Failed = 0;
  /// The part of committed tasks' time that went to fetching memory and collecting writes.
  Seconds Transfer = 0;
  /// The master's time in starting and ending regions, which `ParallelWall` leaves out.
  Seconds Setup = 0;
  /// The time of all workers in place.
  Seconds BusyInPlace = 0;
  /// The lines of memory that committed tasks wrote.
  uint64_t LinesWritten = 0;
  /// By predictor: wrong and right guesses.
  std::array<std::array<uint64_t, 2>, PredictorNames.size()> Guesses{};
  /// For a sequence, one for each stage.
  std::vector<BlockStatistics> Stages;
  std::map<Conflict, uint64_t> Conflicts;
  /// Why tasks were given back to the master.
  std::map<std::string, uint64_t> Endings;
  /// The site of a task's last write to each line.
  std::unordered_map<Address, uint64_t> Writers;
  /// Noting large write sets is costly, so it is done only for this many more tasks.
  unsigned TasksToWatch = 0;

  void noteGuess(Predictor By, bool Right) { ++Guesses[size_t(By)][Right ? 1 : 0]; }
  void noteWrites(std::span<const Patch> Writes);
  void noteConflict(const Patch &Stale);
};

} // namespace specc

#endif
