// A run of iterations that is in flight, and what was predicted for it.
#ifndef SPECC_RUNTIME_ENGINE_ITERATIONRANGE_H
#define SPECC_RUNTIME_ENGINE_ITERATIONRANGE_H

#include "engine/Protocol.h"
#include "policy/ValuePredictor.h"

#include <deque>

namespace specc {

struct IterationRange {
  /// How many iterations of the region precede it.
  uint64_t First = 0;
  uint64_t Count = 0;
  /// Its latest task, or 0. While that is a tail, `Head` waits for it.
  TaskId Attempt = 0;
  TaskId Head = 0;
  /// It has had a second chance, after a conflict that no guess explains.
  bool Retried = false;

  // Of that task.
  bool Speculative = false;
  bool Forecasts = false;
  bool Split = false;
  std::vector<std::pair<Address, Guess>> Guesses;
  /// Its inputs that are not what memory held.
  std::vector<Patch> Predicted;
  /// What it and the ranges before it are expected to leave behind.
  std::optional<std::vector<Patch>> Forecast;

  uint64_t end() const { return First + Count; }
};

/// Lays `Written` over the forecast of the range before, less what has been committed since.
void noteForecast(std::deque<IterationRange> &Ranges, size_t Index, std::span<const Patch> Written);

} // namespace specc

#endif
