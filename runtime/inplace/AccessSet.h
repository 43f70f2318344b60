// What one access of one chunk may touch, piece by piece. Its hull settles most questions. The
// pieces tell apart what hulls cannot: tiles that share rows, and rows that lie between others.
#ifndef SPECC_RUNTIME_INPLACE_ACCESSSET_H
#define SPECC_RUNTIME_INPLACE_ACCESSSET_H

#include "inplace/StridedInterval.h"

#include <vector>

namespace specc {

class AccessSet {
public:
  /// Keeps its memory.
  void clear();
  /// As `StridedInterval::add`.
  void add(Address First, uint64_t Size, int64_t Stride, uint64_t Count) {
    if (Count == 1 && Size == Run.Size && Run.Count > 1 &&
        First == Run.First + Run.Stride * Run.Count)
      ++Run.Count;
    else
      addApart({First, Size, Stride, Count});
  }
  /// Must follow the last `add`.
  void close();
  const StridedInterval &hull() const { return Whole; }
  /// Each comparison of two pieces is taken off `Budget`. Once that is spent, they may overlap.
  bool overlaps(const AccessSet &Other, long &Budget) const;

private:
  /// Beyond this only the hull is kept.
  static constexpr size_t MostPieces = 2048;

  struct Piece {
    Address First = 0;
    uint64_t Size = 0;
    int64_t Stride = 0;
    uint64_t Count = 0;
    bool IsRun = false;
  };
  void addApart(const Piece &Added);
  void place(const Piece &Added);
  void keepOpen();
  /// Empty if there are too many.
  const std::vector<StridedInterval> &intervals() const;

  /// Single items that have come at equal distances so far.
  Piece Run;
  /// The last piece, while it may still grow wider.
  Piece Open;
  StridedInterval Whole;
  std::vector<Piece> Pieces;
  /// Made of the pieces, once the hull is not enough.
  mutable std::vector<StridedInterval> Intervals;
};

} // namespace specc

#endif
