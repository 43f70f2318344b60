// What one access of one chunk may touch: an interval and, for a sweep down
// columns, the band of each row that it stays in.
#ifndef SPECC_RUNTIME_INPLACE_STRIDEDINTERVAL_H
#define SPECC_RUNTIME_INPLACE_STRIDEDINTERVAL_H

#include "memory/Layout.h"

namespace specc {

class StridedInterval {
public:
  /// `Count` items of `Size` bytes that lie `Stride` apart.
  void add(Address First, uint64_t Size, int64_t Stride, uint64_t Count);
  void cover(const StridedInterval &Other);
  bool overlaps(const StridedInterval &Other) const;
  Extent bounds() const { return Bounds; }
  size_t size() const { return Bounds.Begin < Bounds.End ? Bounds.size() : 0; }

private:
  Extent Bounds{UINTPTR_MAX, 0};
  /// Not 0: every byte lies a multiple of this from one of `Band`.
  uint64_t Period = 0;
  Extent Band;
};

} // namespace specc

#endif
