// Divides a loop between the master and its slaves.
//
//   | master's gap | task | master's gap | task | task | ...
//
// Each task starts so far ahead that it ends just before the master gets there. With many slaves,
// committing takes the master's time, and the gaps vanish by themselves.
#ifndef SPECC_RUNTIME_POLICY_PACE_H
#define SPECC_RUNTIME_POLICY_PACE_H

#include "platform/System.h"

#include <cstdint>
#include <optional>

namespace specc {

/// Whether the master should compute beside that many remote slaves. Beside many it would add
/// little. It serves them only between its iterations, and must pass on each forecast before the
/// next task can start.
constexpr bool computesBesideRemoteSlaves(Seconds PerIteration, size_t Slaves, bool Forecasts) {
  return Slaves <= (Forecasts ? 4 : 16) && PerIteration < 25e-3;
}

class Pace {
public:
  static constexpr double UsualTrackingCost = 1.3;

  /// What lies ahead of the next task.
  struct Backlog {
    /// Until the first slave is free.
    Seconds OfSlave = 0;
    uint64_t GapIterations = 0;
    size_t Tasks = 0;
  };
  struct Cut {
    uint64_t Gap = 0;
    /// 0: the master finishes the loop sooner by itself.
    uint64_t Count = 0;
  };

  void begin(Seconds Measured, bool Doubtful = false);
  /// `Left`: the iterations that are not yet divided.
  Cut next(Backlog Ahead, uint64_t Wanted, std::optional<uint64_t> Left) const;
  /// Whether idle slaves would save more on the master's gaps than their finished tasks are worth.
  bool isWorthCuttingAgain(uint64_t InGaps, uint64_t InTasks, size_t Slaves) const;
  /// How long the master, on reaching a task that has run for that long, should wait for it to stop
  /// after its present step.
  Seconds patience(Seconds Running, uint64_t Done, uint64_t Step) const;
  /// The same for a remote task of that many iterations, whose slave looks at messages only now and
  /// then.
  Seconds patienceFromAfar(uint64_t Count) const {
    return RemoteDelay + double(Count) * onMaster();
  }

  /// `Work`: what they would have taken with no slave about.
  void noteOwn(uint64_t Iterations, Seconds Duration, Seconds Work);
  void noteTask(uint64_t Iterations, Seconds Duration);
  /// A task was given up after that long, with fewer iterations done than these.
  void noteUnfinished(uint64_t Iterations, Seconds Duration);
  void noteCommit(Seconds Duration);
  /// The master has reached a task of that length, waited, and got a result or not.
  void noteArrival(Seconds Length, Seconds Waited, bool InTime);

  /// How many iterations a task runs between its looks at whether to stop.
  uint64_t step() const { return 1 + uint64_t(StepTime / onSlave()); }

  /// Of one iteration.
  Seconds onMaster() const { return Own.mean(); }
  Seconds sequential() const { return Alone.mean(); }
  Seconds onSlave() const { return Tasks.mean(); }

private:
  /// Of a loop whose iterations share memory, and so track most of their accesses.
  static constexpr double HighTrackingCost = 2.5;
  static constexpr Seconds RemoteDelay = 5e-3;
  static constexpr Seconds StepTime = 50e-6;
  /// For a message, and for a new slave's first page faults.
  static constexpr Seconds LeastLead = 0.1e-3;
  static constexpr Seconds FirstLead = 1e-3;

  struct Average {
    double Total = 0;
    double Weight = 0;

    double mean() const { return Weight == 0 ? 0 : Total / Weight; }
    void add(double Value, double Count) { *this = {Total * 0.8 + Value, Weight * 0.8 + Count}; }
  };

  Average Own;
  Average Alone;
  Average Tasks;
  Average Commits;
  /// How early tasks aim to end, since their lengths vary.
  Seconds Lead = FirstLead;
};

} // namespace specc

#endif
