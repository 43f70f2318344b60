#include "inplace/StridedInterval.h"

#include <algorithm>

namespace specc {
namespace {

/// Beyond any real address or size, and safe to add.
constexpr uint64_t Absurd = uint64_t(1) << 56;

/// From `Origin` up to the next address that is congruent to `Where`.
uint64_t phase(Address Origin, Address Where, uint64_t Period) {
  int64_t Rest = int64_t(Where - Origin) % int64_t(Period);
  return Rest < 0 ? Rest + Period : Rest;
}

} // namespace

void StridedInterval::add(Address First, uint64_t Size, int64_t Stride, uint64_t Count) {
  if (Size == 0 || Count == 0)
    return;
  uint64_t Step = Stride < 0 ? 0 - uint64_t(Stride) : uint64_t(Stride);
  uint64_t Span = 0;
  if (__builtin_mul_overflow(Step, Count - 1, &Span) ||
      std::max({First, Size, Span, Step}) > Absurd || (Stride < 0 && Span > First)) {
    Bounds = {0, UINTPTR_MAX};
    Period = 0;
    return;
  }
  Address Low = Stride < 0 ? First - Span : First;
  bool WasEmpty = Bounds.Begin > Bounds.End;
  Bounds = {std::min(Bounds.Begin, Low), std::max(Bounds.End, Low + Span + Size)};
  if (WasEmpty) {
    Period = Step;
    Band = {First, First + Size};
  } else if (Period != 0 && Step == Period) {
    // Widen the band on whichever side is nearer.
    uint64_t Ahead = phase(Band.Begin, First, Period);
    Address Near = Band.Begin + Ahead - (Ahead > (Period + Band.size()) / 2 ? Period : 0);
    Band = {std::min(Band.Begin, Near), std::max(Band.End, Near + Size)};
  } else {
    Period = 0;
  }
  if (Band.size() >= Period || Band.Begin < Period)
    Period = 0;
}

void StridedInterval::cover(const StridedInterval &Other) {
  Bounds = {std::min(Bounds.Begin, Other.Bounds.Begin), std::max(Bounds.End, Other.Bounds.End)};
  Period = 0;
}

bool StridedInterval::overlaps(const StridedInterval &Other) const {
  if (Bounds.Begin >= Other.Bounds.End || Other.Bounds.Begin >= Bounds.End)
    return false;
  if (Period < Other.Period)
    return Other.overlaps(*this);
  // A plain interval is a band of any period.
  Extent Theirs = Period == Other.Period ? Other.Band : Other.Bounds;
  if (Theirs.size() >= Period)
    return true;
  uint64_t Ahead = phase(Band.Begin, Theirs.Begin, Period);
  return Ahead < Band.size() || Period - Ahead < Theirs.size();
}

} // namespace specc
