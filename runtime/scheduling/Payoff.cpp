#include "scheduling/Payoff.h"

#include <algorithm>

namespace specc {
namespace {

/// Old gains cover only this much of a new loss.
constexpr Seconds MostCredit = 50e-3;
/// Seconds of suspension for each second lost. It doubles with each failure.
constexpr double Patience = 40;
constexpr unsigned MostDoublings = 5;

} // namespace

void Payoff::noteParallel(uint64_t Iterations, Seconds Work, Seconds Wall) {
  Balance = std::min(Balance + Work - LeastSpeedup * Wall, MostCredit);
  Losing.Iterations += double(Iterations);
  Losing.Wall += Wall;
  if (Balance >= 0)
    Losing = {};
  if (Balance == MostCredit)
    Failures = 0;
}

void Payoff::suspend(Seconds Now, bool Futile) {
  Suspended = true;
  WasFutile = Futile;
  SuspendedAt = Now;
  SinceSuspension = {};
}

void Payoff::noteSequential(uint64_t Iterations, Seconds Wall) {
  SinceSuspension.Iterations += double(Iterations);
  SinceSuspension.Wall += Wall;
}

Seconds Payoff::loss() const {
  constexpr double FutileShare = 0.25;
  Seconds Sequential = SinceSuspension.Iterations == 0
                           ? 0
                           : Losing.Iterations * SinceSuspension.Wall / SinceSuspension.Iterations;
  return std::max(LeastSpeedup * Losing.Wall - Sequential,
                  WasFutile ? FutileShare * Losing.Wall : 0);
}

Seconds Payoff::resumesAt() const {
  if (!Suspended)
    return 0;
  // A first loss without conflicts is often another process's doing.
  double Factor = Failures == 0 && !WasFutile ? 0.2 : 1U << std::min(Failures, MostDoublings);
  // A real dependence seldom goes away soon.
  return SuspendedAt + loss() * Patience * Factor * (WasFutile ? 3 : 1);
}

void Payoff::resume(double Rival) {
  if (Suspended) {
    Failures += loss() > 0 ? 1 : 0;
    Suspended = false;
    Balance = 0;
    Losing = {};
  }
  LeastSpeedup = Rival;
}

} // namespace specc
