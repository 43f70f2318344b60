// Decides, as purely as the policy of loops, whether the stages of a sequence are worth tasks.
#ifndef SPECC_RUNTIME_POLICY_STAGEPOLICY_H
#define SPECC_RUNTIME_POLICY_STAGEPOLICY_H

#include "platform/System.h"
#include "policy/Pace.h"
#include "specc/abi.h"

#include <algorithm>
#include <array>

namespace specc {

/// A stage as the master ran it.
struct StageRun {
  Seconds Wall = 0;
  /// What the loops inside it saved.
  Seconds Gain = 0;
};

/// The latest heavy stages of a sequence, which stand in for one that the master has never run.
class UsualStages {
public:
  void note(const specc_stage &Stage, StageRun Ran) {
    if (Stage.heavy != 0)
      Latest = ByLoops.at(Stage.loops) = Ran;
  }
  /// With the same kind of loops. Its `Wall` is 0 if there was none.
  StageRun like(const specc_stage &Stage) const { return ByLoops.at(Stage.loops); }
  Seconds work() const { return Latest.Wall + Latest.Gain; }

private:
  StageRun Latest;
  std::array<StageRun, SPECC_PROMISING_LOOPS + 1> ByLoops;
};

/// What waiting for a sequence's tasks has won and lost. The levels of a recursion share it, or
/// each would make the same mistake once.
class WaitAccount {
public:
  bool allowsWaiting(Seconds Elapsed) const {
    constexpr double RiskShare = 0.02;
    return Balance >= -RiskShare * Elapsed;
  }
  /// `Won`: the time of the task, if it was committed.
  void note(Seconds Waited, Seconds Won) { Balance += Won / Pace::UsualTrackingCost - Waited; }

private:
  Seconds Balance = 0;
};

/// What is known of one stage, at one depth if it is recursive.
class StageHistory {
public:
  /// How long the loops inside a stage get to show that they can use the slaves.
  static constexpr Seconds HeadStart = 10e-3;

  /// For a stage that the master has been running for that long: whether later stages should have
  /// the slaves. `Promised`: the master is timing a loop that is likely to use them.
  bool yieldsSlaves(const specc_stage &Stage, Seconds Running, bool Promised,
                    const UsualStages &Others) const {
    constexpr Seconds PromisingHeadStart = 1;
    StageRun Like = Last.Wall != 0 ? Last : Others.like(Stage);
    if (Stage.heavy == 0)
      return false;
    if (Promised || Like.Gain > 0.15 * Like.Wall)
      return Running > PromisingHeadStart;
    return Running > HeadStart || Like.Wall > (Last.Wall != 0 ? ShortestLocal : HeadStart);
  }

  bool isWorthATask(const specc_stage &Stage, Seconds Now, bool Remote) const {
    bool Short = Last.Wall != 0 && Last.Wall < (Remote ? ShortestRemote : ShortestLocal);
    return Now >= ResumesAt && (Stage.heavy == 0 || !Short);
  }

  /// How long the master should wait for a task that has been running that long, before it takes
  /// over. That is as long as it would need itself, or not at all if the task has further to go.
  Seconds patienceFor(const specc_stage &Stage, Seconds Running, const UsualStages &Others,
                      unsigned Cores) const {
    StageRun Like = Last.Wall != 0 ? Last : Others.like(Stage);
    Seconds Work = Like.Wall != 0 ? Like.Wall + Like.Gain : Others.work();
    Seconds Own =
        Like.Wall != 0 ? Like.Wall : Work / (Stage.loops == SPECC_PROMISING_LOOPS ? Cores : 1);
    return Stage.heavy != 0 && Pace::UsualTrackingCost * Work - Running < Own ? Own : 0;
  }

  void noteRun(StageRun Ran) { Last = Ran; }

  /// The master has spent that long on its task.
  void noteClaim(Seconds Now, Seconds Spent, bool Committed) {
    constexpr double Patience = 20;
    constexpr unsigned MostDoublings = 8;
    if (Committed && (Last.Wall == 0 || Spent <= Last.Wall)) {
      Failures = 0;
      return;
    }
    Failures = std::min(Failures + 1, MostDoublings);
    ResumesAt = Now + (Spent + ShortestLocal) * Patience * (1U << Failures);
  }

private:
  static constexpr Seconds ShortestLocal = 1e-3;
  static constexpr Seconds ShortestRemote = 20e-3;

  StageRun Last;
  /// After a task that did not pay, it gets none until then.
  Seconds ResumesAt = 0;
  unsigned Failures = 0;
};

} // namespace specc

#endif
