// When a team of remote slaves is likely to pay, and when its leader returns to the master.
#ifndef SPECC_RUNTIME_POLICY_TEAMPOLICY_H
#define SPECC_RUNTIME_POLICY_TEAMPOLICY_H

#include "memory/Layout.h"
#include "policy/Backoff.h"

#include <algorithm>
#include <utility>

namespace specc {

/// Of the tree that plans and reports travel along.
constexpr unsigned TeamFanOut = 4;
/// A shorter sweep takes less than its messages.
constexpr Seconds ShortestTeamSweep = 0.3e-3;
/// A member with less to do would only lengthen the tree.
constexpr Seconds ShortestChunkInTeam = 0.1e-3;
/// The members fetch their data first, and return it last.
constexpr Seconds ShortestTeamwork = 0.3;
/// Of the leader's code between sweeps.
constexpr double LeaderTrackingCost = 2;

/// Of that many slaves, for iterations that take that long on one.
constexpr size_t membersFor(Seconds PerIteration, size_t Slaves) {
  return std::min(std::max<size_t>(size_t(PerIteration / ShortestChunkInTeam), 2), Slaves);
}

/// Of a loop that spends that share of its time in sweeps.
constexpr double speedupInTeam(double Share, unsigned Members) {
  return 1 / ((1 - Share) * LeaderTrackingCost + Share / Members);
}

class TeamTerm {
public:
  /// The most work that a lost slave can cost.
  static constexpr Seconds BetweenCheckpoints = 60;

  /// `PerIteration`: as the master has timed it.
  TeamTerm(Seconds PerIteration, Seconds Now) : PerIteration(PerIteration), Start(Now), Last(Now) {}

  /// The members' time in `Chunks`, and in `Fetching` the master's memory, which they do only once.
  void noteIteration(Seconds Now, Seconds Chunks, Seconds Fetching) {
    // Iterations may shrink, so only the first show what tracking costs.
    if (constexpr unsigned Compared = 8; ++Iterations <= Compared && Chunks != 0)
      Tracking = std::clamp(Chunks / PerIteration, 1.0, Tracking);
    Seconds Done = Chunks / Tracking;
    Seconds Wall = Now - std::exchange(Last, Now) - Fetching;
    Balance = std::min(Balance + Done - Backoff::LeastSpeedup * std::max(Wall, 0.0), Credit);
    Work += Done;
  }

  bool pays() const { return Balance > 0; }
  /// With that many bytes of output that the user has yet to see, and of data that members own.
  bool goesOn(size_t Output, size_t Owned) const {
    constexpr Seconds PerByte = 2e-9;
    constexpr double TimePerCheckpoint = 50;
    constexpr Seconds OutputDelay = 1;
    Seconds Due = Output == 0 ? BetweenCheckpoints : OutputDelay;
    return pays() && Output < 8 * MiB &&
           Last - Start < std::max(Due, TimePerCheckpoint * PerByte * double(Owned));
  }
  Seconds work() const { return Work; }

private:
  static constexpr Seconds Credit = 0.1;

  Seconds PerIteration;
  Seconds Start;
  Seconds Last;
  Seconds Balance = Credit;
  Seconds Work = 0;
  uint64_t Iterations = 0;
  double Tracking = 100;
};

} // namespace specc

#endif
