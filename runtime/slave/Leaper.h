// Makes a forecast from its first iteration alone, where what it writes follows a linear
// recurrence. Each task waits for the forecast of the one before, so their time bounds the speedup.
#ifndef SPECC_RUNTIME_SLAVE_LEAPER_H
#define SPECC_RUNTIME_SLAVE_LEAPER_H

#include "engine/Protocol.h"
#include "policy/Recurrence.h"

#include <functional>
#include <map>

namespace specc {

/// For one loop.
class Leaper {
public:
  /// Runs that many iterations of the forecast one by one, and watches those words. Nothing if they
  /// do not all run.
  using Runner = std::function<std::optional<TaskResult>(uint64_t, std::vector<Address>)>;

  /// What the request's forecast would write, but for its counters.
  std::optional<std::vector<Patch>> leap(const TaskRequest &Request, const Runner &Run);

private:
  /// The words that a forecast writes, and which of their bits.
  using Words = std::map<Address, uint32_t>;

  static Words wordsOf(const TaskResult &Forecast, std::span<const Patch> Counters);
  std::vector<Address> addresses() const;
  std::vector<Recurrence::State> statesOf(const TaskResult &Forecast) const;
  std::vector<Patch> patchesOf(const Recurrence::State &Values) const;

  Words Carried;
  std::optional<Recurrence> Rule;
  bool IsHopeless = false;
};

} // namespace specc

#endif
