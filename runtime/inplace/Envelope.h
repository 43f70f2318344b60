// What one access of a strand may touch, as a function of the position in the strand's loop.
#ifndef SPECC_RUNTIME_INPLACE_ENVELOPE_H
#define SPECC_RUNTIME_INPLACE_ENVELOPE_H

#include <cstdint>
#include <optional>

namespace specc {

struct Envelope {
  int64_t Position = 0;
  int64_t Positions = 1;
  /// At `Position + k`, the bytes from `Low + k * LowStep` up to `High + k * HighStep`. Packed bits
  /// move by a fraction of a byte.
  double Low = 0;
  double LowStep = 0;
  double High = 0;
  double HighStep = 0;
  /// Not 0: also the bytes that lie a multiple of this from those.
  int64_t Period = 0;
  /// Nothing lies outside these.
  int64_t Begin = 0;
  int64_t End = 0;

  bool operator==(const Envelope &) const = default;
};

/// The same bytes and those whole periods from them, with steps of at most half a period.
Envelope withPeriod(Envelope Each, int64_t Period);

/// Where both touch one byte, the earlier one's position exceeds the later one's by at most this.
/// Nothing if they never do.
std::optional<int64_t> lagBehind(const Envelope &Earlier, const Envelope &Later);

} // namespace specc

#endif
