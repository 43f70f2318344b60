// What the master has learnt about speculating on one loop. It starts with the
// cheapest means, and each conflict brings in the next: predicting the words at
// fault, running the forecast, splitting off the tail.
#ifndef SPECC_RUNTIME_POLICY_STRATEGY_H
#define SPECC_RUNTIME_POLICY_STRATEGY_H

#include "memory/Patch.h"
#include "policy/Pace.h"
#include "policy/TaskSizer.h"
#include "policy/ValuePredictor.h"

#include "specc/abi.h"

namespace specc {

/// Only a task whose iterations are this long is worth the hooks of a sub-master.
constexpr Seconds ShortestDelegatingIteration = 10e-3;

class Strategy {
public:
  bool forecasts() const { return Forecasts; }
  bool splits() const { return Splits; }
  /// A dependence keeps failing, so each task waits for the one before it.
  bool waits() const { return ConflictsInARow >= HopelessAfter; }
  /// One conflict among many tasks says little.
  bool keepsConflicting() const { return ConflictsInARow >= HopelessAfter / 3; }
  bool conflictsAreCommon() const { return Recent != 0; }
  /// How many tasks a slave holds at once. While the master computes, a slave that ends a task must
  /// have the next at hand. Otherwise a tail may need a slave at once, and all wait for a
  /// forecast that sits in a queue.
  size_t queueDepth(bool MasterComputes, bool Remote, double Hinted) const {
    if (MasterComputes)
      return conflictsAreCommon() ? 2 : 4;
    if (Splits || Forecasts)
      return 1;
    return Hinted >= 1 ? size_t(Hinted) : Remote ? 2 : 1;
  }

  /// True if tasks must now be made in another way.
  bool noteConflict(const specc_block &Loop, std::span<const Patch> Stale, bool MaySplit = true);
  /// `Speculative`: it started before all earlier tasks had committed.
  void noteCommit(bool Speculative, bool Split = false);
  /// The master has spent that long on the tail of a task. Its conflicts may have become rare, as
  /// those on the best so far do, so once tails have cost as much as finding out, tasks go without.
  void noteTail(Seconds Duration, Seconds OfTask);
  /// Drops a forecast that misses what it was brought in for.
  void noteForecast(std::span<const Patch> Written);
  /// For hints: skips the learning.
  void startWith(bool Forecast, bool Tail) {
    Forecasts = Forecast;
    Splits = Tail;
  }
  void tryAgain() { ConflictsInARow = 0; }

  ValuePredictor Values;
  TaskSizer Sizer;
  Pace Speeds;
  /// Until a forecast is wrong. A leap overlooks what only rare iterations do.
  bool TrustsLeaps = true;
  /// Zero until a task allocates.
  size_t ArenaSize = 0;
  /// In a row: regions on remote slaves that the inspector could do little for.
  unsigned FailedProofs = 0;
  /// The address whose accesses the statistics want to know.
  Address Suspect = 0;

private:
  static constexpr unsigned HopelessAfter = 10;

  bool Forecasts = false;
  bool Splits = false;
  /// The conflicts that the forecast has yet to show that it covers.
  std::vector<Patch> OnTrialFor;
  unsigned TrialsLeft = 0;
  /// If it did not, it comes back only for a conflict on what it wrote then.
  bool WasUseless = false;
  std::vector<Patch> Foreseen;
  unsigned ConflictsInARow = 0;
  /// Without a tail.
  bool HasSpeculated = false;
  /// In tasks: what tails have cost since they were brought in, and what they must before a trial.
  double TailCost = 0;
  double TailPatience = 4;
  /// One bit for each of the last tasks: whether it conflicted.
  uint8_t Recent = 0;
};

} // namespace specc

#endif
