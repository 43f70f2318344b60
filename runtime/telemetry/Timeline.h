// What each process did when, in bounded space: as a run grows long, neighbouring spans of one
// kind merge.
#ifndef SPECC_RUNTIME_TELEMETRY_TIMELINE_H
#define SPECC_RUNTIME_TELEMETRY_TIMELINE_H

#include "platform/System.h"

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace specc {

enum class Activity : uint8_t {
  // Tasks on slaves. On the master, the first is its own share of a region.
  Committed,
  Squashed,
  Overflow,
  // The master is not running the program by itself.
  InPlace,
  Waiting,
  // Only as totals.
  DataMovement,
  Synchronization,
  Imbalance,
};

class Timeline {
public:
  struct Span {
    Activity What = Activity::Committed;
    unsigned Block = 0;
    unsigned Stage = 0;
    Seconds Begin = 0;
    Seconds End = 0;
    /// Of the spans that it stands for.
    Seconds Busy = End - Begin;
    uint64_t Count = 1;
  };

  static constexpr unsigned Master = 0;
  static unsigned laneOf(unsigned Slave) { return Slave + 1; }

  explicit Timeline(bool Enabled) : Enabled(Enabled) {}

  void note(unsigned Lane, const Span &Added);
  /// In seconds of one worker.
  void spend(Activity What, Seconds Time) { Totals[size_t(What)] += Time; }

  std::string spansAsJson(Seconds Origin) const;
  std::string totalsAsJson() const;

private:
  void place(std::vector<Span> &Lane, const Span &Added);

  bool Enabled;
  std::vector<std::vector<Span>> Lanes;
  std::array<Seconds, size_t(Activity::Imbalance) + 1> Totals{};
  size_t Size = 0;
  size_t MostSpans = 10'000;
  Seconds Resolution = 0;
};

} // namespace specc

#endif
