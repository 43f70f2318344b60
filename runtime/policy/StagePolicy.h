// Decides, as purely as the policy of loops, whether the stages of a sequence are worth tasks.
#ifndef SPECC_RUNTIME_POLICY_STAGEPOLICY_H
#define SPECC_RUNTIME_POLICY_STAGEPOLICY_H

#include "platform/System.h"
#include "specc/abi.h"

#include <algorithm>

namespace specc {

/// What is known of one stage, at one depth if it is recursive.
class StageHistory {
public:
  /// How long the loops inside a stage get to show that they can use the slaves.
  static constexpr Seconds HeadStart = 10e-3;

  /// For a stage that the master has been running for that long: whether later stages should have
  /// the slaves. `Guessed`: they need not wait for it.
  bool yieldsSlaves(const specc_stage &Stage, Seconds Running, bool Guessed) const {
    constexpr Seconds PromisingHeadStart = 1;
    if (Stage.heavy == 0)
      return false;
    bool Promising =
        Stage.loops == SPECC_PROMISING_LOOPS || (Stage.loops != SPECC_NO_LOOPS && InsidePaid);
    if (Promising && !Guessed)
      return Running > PromisingHeadStart;
    return Running > HeadStart || Duration > ShortestLocal;
  }

  bool isWorthATask(const specc_stage &Stage, Seconds Now, bool Remote) const {
    bool Short = Duration != 0 && Duration < (Remote ? ShortestRemote : ShortestLocal);
    return Now >= ResumesAt && (Stage.heavy == 0 || !Short);
  }

  /// The master is faster than a tracked task, so it takes over one that has far to go. `Usual`
  /// stands in for a duration that is not known.
  bool isWorthWaitingFor(const specc_stage &Stage, Seconds Running, Seconds Usual) const {
    constexpr double LeastProgress = 0.3;
    return Stage.heavy != 0 && Stage.loops != SPECC_PROMISING_LOOPS &&
           Running > LeastProgress * (Duration != 0 ? Duration : Usual);
  }

  /// On the master, where the loops inside it gained `Inside`.
  void noteRun(Seconds Wall, Seconds Inside) {
    Duration = Wall;
    InsidePaid = Inside > 0.15 * Wall;
  }

  /// The master has spent that long on its task.
  void noteClaim(Seconds Now, Seconds Spent, bool Committed) {
    constexpr double Patience = 20;
    constexpr unsigned MostDoublings = 8;
    if (Committed && (Duration == 0 || Spent <= Duration)) {
      Failures = 0;
      return;
    }
    Failures = std::min(Failures + 1, MostDoublings);
    ResumesAt = Now + (Spent + ShortestLocal) * Patience * (1U << Failures);
  }

private:
  static constexpr Seconds ShortestLocal = 1e-3;
  static constexpr Seconds ShortestRemote = 20e-3;

  /// On the master; 0 until measured.
  Seconds Duration = 0;
  /// After a task that did not pay, it gets none until then.
  Seconds ResumesAt = 0;
  unsigned Failures = 0;
  bool InsidePaid = false;
};

} // namespace specc

#endif
