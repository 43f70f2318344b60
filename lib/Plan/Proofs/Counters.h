// *Counters* are a few integers that a loop only adds to, such as a global, a field or a small
// histogram. In place, each chunk counts for itself, and adds its totals at its end.
#ifndef SPECC_PLAN_PROOFS_COUNTERS_H
#define SPECC_PLAN_PROOFS_COUNTERS_H

#include "Plan/LoopSlice.h"

namespace specc {

struct Counters {
  /// Its base is known before the loop.
  SubscriptBound Where;
  llvm::Type *Width = nullptr;
  /// All of the loop's loads and stores that may touch them.
  std::vector<llvm::Instruction *> Accesses;
};

std::vector<Counters> findCounters(LoopSlice &Steady);
void privatize(const Counters &Shared);

} // namespace specc

#endif
