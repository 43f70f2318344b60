#include "inplace/AccessSet.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace specc {

void AccessSet::clear() {
  Run = Open = {};
  Whole = {};
  Pieces.clear();
  Intervals.clear();
}

void AccessSet::addApart(const Piece &Added) {
  if (Added.Count == 1 && Run.Count == 1 && Added.Size == Run.Size &&
      Added.First > Run.First + Run.Size) {
    Run = {Run.First, Run.Size, int64_t(Added.First - Run.First), 2, true};
    return;
  }
  place(std::exchange(Run, {}));
  if (Added.Count == 1 && Added.Size != 0)
    Run = {Added.First, Added.Size, 0, 1};
  else
    place(Added);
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
      Pieces.push_back(Open);
  }
  Open = {};
}

const std::vector<StridedInterval> &AccessSet::intervals() const {
  // Longer items are taken one by one, since runs with unlike strides cannot be compared exactly.
  constexpr uint64_t LargestInRun = 256;
  auto PartsOf = [](const Piece &Each) {
    return Each.IsRun && Each.Size > LargestInRun ? Each.Count : 1;
  };
  if (!Intervals.empty() || std::transform_reduce(Pieces.begin(), Pieces.end(), uint64_t(0),
                                                  std::plus(), PartsOf) >= MostPieces)
    return Intervals;
  for (const Piece &Each : Pieces)
    for (uint64_t Part = 0, Parts = PartsOf(Each); Part < Parts; ++Part)
      Intervals.emplace_back().add(Each.First + Part * Each.Stride, Each.Size,
                                   Parts == 1 ? Each.Stride : 0, Each.Count / Parts);
  return Intervals;
}

bool AccessSet::overlaps(const AccessSet &Other, long &Budget) const {
  if (!Whole.overlaps(Other.Whole))
    return false;
  const std::vector<StridedInterval> &Ours = intervals();
  const std::vector<StridedInterval> &Theirs = Other.intervals();
  if (Ours.empty() || Theirs.empty())
    return true;
  Budget -= long(Ours.size());
  return std::ranges::any_of(Ours, [&](const StridedInterval &Own) {
    return Own.overlaps(Other.Whole) &&
           ((Budget -= long(Theirs.size())) < 0 ||
            std::ranges::any_of(Theirs,
                                [&](const StridedInterval &Each) { return Own.overlaps(Each); }));
  });
}

} // namespace specc
