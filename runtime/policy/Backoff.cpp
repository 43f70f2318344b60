#include "policy/Backoff.h"

#include <algorithm>

namespace specc {
namespace {

/// Old gains cover only this much of a new loss.
constexpr Seconds MostCredit = 50e-3;
constexpr unsigned MostDoublings = 5;

} // namespace

void Backoff::noteParallel(uint64_t Iterations, Seconds Work, Seconds Wall) {
  // One failed iteration must not undo many, however long they are.
  Seconds Credit =
      std::max({MostCredit, Balance, Iterations == 0 ? 0 : 4 * Work / double(Iterations)});
  Balance = std::min(Balance + Work - ToBeat * Wall, Credit);
  Losing.add(Iterations, Wall);
  if (Balance >= 0)
    Losing = {};
  if (Balance >= MostCredit)
    Failures = 0;
}

void Backoff::suspend(Seconds Now, bool Futile) {
  Suspended = true;
  WasFutile = Futile;
  SuspendedAt = Now;
  SinceSuspension = {};
}

void Backoff::noteSequential(uint64_t Iterations, Seconds Wall) {
  SinceSuspension.add(Iterations, Wall);
}

Seconds Backoff::loss() const {
  // Other cores are not quite free either.
  constexpr double FutileShare = 0.1;
  Seconds Sequential = SinceSuspension.Iterations == 0
                           ? 0
                           : Losing.Iterations * SinceSuspension.Wall / SinceSuspension.Iterations;
  return std::max(std::min(LeastSpeedup * Losing.Wall - Sequential, -Balance),
                  WasFutile ? FutileShare * Losing.Wall : 0);
}

Seconds Backoff::resumesAt() const {
  if (!Suspended)
    return 0;
  // A first loss without conflicts is often another process's doing.
  double Factor = Failures == 0 && !WasFutile ? 0.2 : 1U << std::min(Failures, MostDoublings);
  return SuspendedAt + loss() * Patience * Factor;
}

void Backoff::resume(double Rival) {
  if (Suspended) {
    Failures += loss() > 0 ? 1 : 0;
    Suspended = false;
    Balance = 0;
    Losing = {};
  }
  ToBeat = Rival;
}

} // namespace specc
