#include "inplace/Inspection.h"

#include "specc/abi.h"

namespace {
specc::StridedInterval *ToHulls;
specc::AccessSet *ToReaches;
} // namespace

void specc::reportTo(StridedInterval *Hulls) { ToHulls = Hulls; }

void specc::reportTo(AccessSet *Reaches) {
  ToHulls = nullptr;
  ToReaches = Reaches;
}

void specc_touch(unsigned Access, void *First, unsigned long Size, long Stride,
                 unsigned long Count) {
  if (ToHulls)
    ToHulls[Access].add(specc::addressOf(First), Size, Stride, Count);
  else
    ToReaches[Access].add(specc::addressOf(First), Size, Stride, Count);
}
