// Predicts the words of memory that have caused conflicts, any number of
// iterations ahead.
#ifndef SPECC_RUNTIME_POLICY_VALUEPREDICTOR_H
#define SPECC_RUNTIME_POLICY_VALUEPREDICTOR_H

#include "memory/Layout.h"
#include "support/Settings.h"

#include <optional>
#include <span>
#include <vector>

namespace specc {

struct Guess {
  uint32_t Value = 0;
  Predictor By = Predictor::Last;
};

/// The values of one word after consecutive iterations.
class WordHistory {
public:
  static constexpr size_t Length = 48;

  void restart(uint32_t Value) { Values.assign(1, Value); }
  void append(uint32_t Value);
  std::optional<uint32_t> last() const {
    return Values.empty() ? std::nullopt : std::optional(Values.back());
  }

  /// By the enabled predictor that explains most of the recent past: the last
  /// value, a constant stride, or what followed the same values before. Nothing if
  /// none applies.
  std::optional<Guess> predict(uint64_t Distance, Predictors Enabled) const;
  const std::vector<uint32_t> &values() const { return Values; }

private:
  /// How many of the newest values are `Change` more than the one `Period` before.
  size_t explained(size_t Period, uint32_t Change) const;

  std::vector<uint32_t> Values;
};

class ValuePredictor {
public:
  static constexpr size_t MostWords = 32;

  struct Word {
    Address Where = 0;
    WordHistory History;
  };

  /// The oldest word makes room. False if it is watched already.
  bool watch(Address Where);
  std::vector<Word> &words() { return Words; }
  std::vector<Address> addresses() const;

  /// `Samples` holds the `Watched` words before some iterations and after each.
  /// `Continues`: no iteration has passed unseen since the last samples.
  void learn(std::span<const Address> Watched, std::span<const uint32_t> Samples, bool Continues);

private:
  std::vector<Word> Words;
};

} // namespace specc

#endif
