// A set of addresses, as ranges.
#ifndef SPECC_RUNTIME_MEMORY_EXTENTSET_H
#define SPECC_RUNTIME_MEMORY_EXTENTSET_H

#include "memory/Layout.h"

#include <algorithm>
#include <vector>

namespace specc {

class ExtentSet {
public:
  void add(Extent Range) {
    if (Range.Begin >= Range.End)
      return;
    auto First = std::ranges::lower_bound(Ranges, Range.Begin, {}, &Extent::End);
    auto Last = std::ranges::upper_bound(Ranges, Range.End, {}, &Extent::Begin);
    if (First < Last)
      Range = {std::min(Range.Begin, First->Begin), std::max(Range.End, Last[-1].End)};
    Ranges.insert(Ranges.erase(First, Last), Range);
  }

  void remove(Extent Range) {
    if (Range.Begin >= Range.End)
      return;
    Extent Left{around(Range.Begin).Begin, Range.Begin};
    Extent Right{Range.End, around(Range.End).End};
    Ranges.erase(std::ranges::upper_bound(Ranges, Range.Begin, {}, &Extent::End),
                 std::ranges::lower_bound(Ranges, Range.End, {}, &Extent::Begin));
    add(Left);
    add(Right);
  }

  /// The longest range of the set that holds the address, or else an empty one at it.
  Extent around(Address Where) const {
    auto Next = std::ranges::upper_bound(Ranges, Where, {}, &Extent::End);
    return Next != Ranges.end() && Next->Begin <= Where ? *Next : Extent{Where, Where};
  }
  bool contains(Address Where, size_t Size = 1) const {
    return around(Where).contains(Where, Size);
  }
  bool overlaps(Extent Range) const {
    auto Next = std::ranges::upper_bound(Ranges, Range.Begin, {}, &Extent::End);
    return Next != Ranges.end() && Next->overlaps(Range);
  }

  /// For an address outside the set: the longest range around it that is.
  Extent gapAround(Address Where) const {
    auto Next = std::ranges::upper_bound(Ranges, Where, {}, &Extent::End);
    return {Next == Ranges.begin() ? 0 : Next[-1].End,
            Next == Ranges.end() ? UINTPTR_MAX : Next->Begin};
  }

  /// The parts of the range that are in the set.
  std::vector<Extent> within(Extent Range) const {
    std::vector<Extent> Parts;
    for (auto Next = std::ranges::upper_bound(Ranges, Range.Begin, {}, &Extent::End);
         Next != Ranges.end() && Next->Begin < Range.End; ++Next)
      Parts.push_back(Next->within(Range));
    return Parts;
  }

  /// The parts of the range that are not in the set.
  std::vector<Extent> gapsIn(Extent Range) const {
    std::vector<Extent> Gaps;
    for (auto Next = std::ranges::upper_bound(Ranges, Range.Begin, {}, &Extent::End);
         Range.Begin < Range.End; ++Next) {
      Address End = Next == Ranges.end() ? Range.End : std::min(Next->Begin, Range.End);
      if (Range.Begin < End)
        Gaps.push_back({Range.Begin, End});
      if (Next == Ranges.end())
        break;
      Range.Begin = Next->End;
    }
    return Gaps;
  }

  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }
  bool empty() const { return Ranges.empty(); }
  bool operator==(const ExtentSet &) const = default;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Ranges); }

private:
  /// In order, with a gap between any two.
  std::vector<Extent> Ranges;
};

} // namespace specc

#endif
