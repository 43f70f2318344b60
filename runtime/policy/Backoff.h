// Keeps the account of one way to run one loop in parallel, and suspends it when it loses time. A
// suspension lasts so long that its loss is a small part of the run, and then the loop is tried
// again, since programs have phases.
#ifndef SPECC_RUNTIME_POLICY_BACKOFF_H
#define SPECC_RUNTIME_POLICY_BACKOFF_H

#include "platform/System.h"

#include <cstdint>

namespace specc {

class Backoff {
public:
  /// Less is not worth the other cores.
  static constexpr double LeastSpeedup = 1.05;
  /// Seconds of suspension for each second lost. It doubles with each failure.
  static constexpr double Patience = 40;

  struct Stretch {
    double Iterations = 0;
    Seconds Wall = 0;

    void add(uint64_t Count, Seconds Time) {
      Iterations += double(Count);
      Wall += Time;
    }
  };

  /// Iterations that would have taken `Work` on one core took `Wall` in parallel.
  void noteParallel(uint64_t Iterations, Seconds Work, Seconds Wall);
  bool isLosing(Seconds Allowance) const { return Balance < -Allowance; }

  /// `Futile`: the iterations depend on each other. Otherwise they may only have grown longer,
  /// which the next sequential ones will show.
  void suspend(Seconds Now, bool Futile);
  /// It has run for that long without a gain worth having.
  void noteIdling(Seconds Wall) { Losing.Wall = std::max(Losing.Wall, Wall); }
  /// With whatever the loops inside make of the other cores.
  void noteSequential(uint64_t Iterations, Seconds Wall);
  bool isSuspended() const { return Suspended; }
  bool keepsFailing() const { return Suspended && Failures >= 3; }
  /// When the loop may next run in parallel.
  Seconds resumesAt() const;

  /// `Rival`: the speedup that it must beat.
  void resume(double Rival = LeastSpeedup);

private:
  Seconds loss() const;

  double ToBeat = LeastSpeedup;
  Seconds Balance = 0;
  /// Since the balance was last not negative.
  Stretch Losing;
  Stretch SinceSuspension;
  bool Suspended = false;
  bool WasFutile = false;
  Seconds SuspendedAt = 0;
  unsigned Failures = 0;
};

} // namespace specc

#endif
