#include "inplace/Inspection.h"

#include "specc/abi.h"

namespace {
specc::Hull *ToHulls;
specc::Reach *ToReaches;
} // namespace

void specc::reportTo(Hull *Hulls) { ToHulls = Hulls; }

void specc::reportTo(Reach *Reaches) {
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
