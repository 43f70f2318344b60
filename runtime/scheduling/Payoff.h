// Keeps the account of one way to run one loop in parallel, and suspends it when
// it loses time. A suspension lasts so long that its loss is a small part of the
// run, and then the loop is tried again, since programs have phases.
#ifndef SPECC_RUNTIME_SCHEDULING_PAYOFF_H
#define SPECC_RUNTIME_SCHEDULING_PAYOFF_H

#include "platform/System.h"

#include <cstdint>

namespace specc {

/// A program that ends before this starts no process.
constexpr Seconds Grace = 50e-3;
/// The least remaining time of a loop for which slaves can pay.
constexpr Seconds ShortestLocalRegion = 5e-3;
constexpr Seconds ShortestRemoteRegion = 50e-3;

class Payoff {
public:
  /// Less is not worth the other cores.
  static constexpr double UsualRival = 1.1;

  /// Iterations that would have taken `Work` took `Wall` in parallel.
  void noteParallel(uint64_t Iterations, Seconds Work, Seconds Wall);
  bool isLosing(Seconds Allowance) const { return Balance < -Allowance; }

  /// `Futile`: the iterations depend on each other. Otherwise they may only have
  /// grown longer, which the next sequential ones will show.
  void suspend(Seconds Now, bool Futile);
  void noteSequential(uint64_t Iterations, Seconds Wall);
  /// When the loop may next run in parallel.
  Seconds resumesAt() const;

  /// `Rival`: the speedup that it must beat.
  void resume(double Rival = UsualRival);

private:
  struct Stretch {
    double Iterations = 0;
    Seconds Wall = 0;
  };

  Seconds loss() const;

  double LeastSpeedup = UsualRival;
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
