// Seeded mischief for tests. None of it may change a result.
#ifndef SPECC_RUNTIME_ENGINE_CHAOS_H
#define SPECC_RUNTIME_ENGINE_CHAOS_H

#include "engine/Protocol.h"

#include <optional>
#include <random>

namespace specc {

class Chaos {
public:
  explicit Chaos(std::optional<uint64_t> Seed) : On(Seed.has_value()), Dice(Seed.value_or(0)) {}

  uint64_t oddCount(uint64_t Count) { return oneIn(2) ? 1 + Dice() % (2 * Count) : Count; }
  bool dropsResult() { return oneIn(12); }

  /// Delays the task, or spoils one of its predictions.
  void disturb(TaskRequest &Request) {
    if (oneIn(6))
      Request.DelayMicroseconds = Dice() % 500;
    if (Request.Inputs.empty() || !oneIn(8))
      return;
    Patch &Victim = Request.Inputs[Dice() % Request.Inputs.size()];
    char &Byte = Victim.Bytes[__builtin_ctzll(Victim.Mask)];
    Byte = char(Byte ^ (1 << Dice() % 8));
  }

private:
  bool oneIn(unsigned Sides) { return On && Dice() % Sides == 0; }

  bool On;
  std::mt19937_64 Dice;
};

} // namespace specc

#endif
