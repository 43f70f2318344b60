#include "inplace/AccessSet.h"

#include <algorithm>
#include <utility>

namespace specc {

void AccessSet::clear() {
  Run = Open = {};
  Whole = {};
  Pieces.clear();
}

void AccessSet::add(Address First, uint64_t Size, int64_t Stride, uint64_t Count) {
  // Longer items stay apart, since runs with unlike strides cannot be compared exactly.
  constexpr uint64_t LargestInRun = 256;
  if (Count == 1 && Size == Run.Size &&
      (Run.Count == 1 ? First > Run.First + Size : First == Run.First + Run.Stride * Run.Count)) {
    if (Run.Count++ == 1)
      Run.Stride = int64_t(First - Run.First);
    return;
  }
  place(std::exchange(Run, {}));
  if (Count == 1 && Size != 0 && Size <= LargestInRun)
    Run = {First, Size, 0, 1};
  else
    place({First, Size, Stride, Count});
}

void AccessSet::place(const Piece &Added) {
  if (Added.Size == 0 || Added.Count == 0)
    return;
  uint64_t Offset = Added.First - Open.First;
  if (uint64_t End = 0; Added.Stride == Open.Stride && Added.Count == Open.Count &&
                        Offset <= Open.Size && !__builtin_add_overflow(Offset, Added.Size, &End)) {
    Open.Size = std::max(Open.Size, End);
    return;
  }
  keepOpen();
  Open = Added;
}

void AccessSet::close() {
  place(std::exchange(Run, {}));
  keepOpen();
}

void AccessSet::keepOpen() {
  if (Open.Size != 0 && Open.Count != 0) {
    Whole.add(Open.First, Open.Size, Open.Stride, Open.Count);
    if (Pieces.size() < MostPieces)
      Pieces.emplace_back().add(Open.First, Open.Size, Open.Stride, Open.Count);
  }
  Open = {};
}

bool AccessSet::overlaps(const AccessSet &Other, long &Budget) const {
  if (!Whole.overlaps(Other.Whole))
    return false;
  if (std::max(Pieces.size(), Other.Pieces.size()) == MostPieces)
    return true;
  Budget -= long(Pieces.size());
  return std::ranges::any_of(Pieces, [&](const StridedInterval &Own) {
    return Own.overlaps(Other.Whole) &&
           ((Budget -= long(Other.Pieces.size())) < 0 ||
            std::ranges::any_of(
                Other.Pieces, [&](const StridedInterval &Theirs) { return Own.overlaps(Theirs); }));
  });
}

} // namespace specc
