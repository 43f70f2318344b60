#include "inplace/Inspection.h"

#include "specc/abi.h"

namespace {
specc::Hull *Reported;
} // namespace

void specc::reportTo(Hull *Hulls) { Reported = Hulls; }

void specc_touch(unsigned Access, void *First, unsigned long Size, long Stride,
                 unsigned long Count) {
  Reported[Access].add(specc::addressOf(First), Size, Stride, Count);
}
