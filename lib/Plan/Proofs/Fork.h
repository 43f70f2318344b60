// The inspector of a recursion. For each recursive call it reports the ranges that
// the call was proven to stay in, so the runtime can see whether two may run at once.
#ifndef SPECC_PLAN_PROOFS_FORK_H
#define SPECC_PLAN_PROOFS_FORK_H

#include "Analysis/Footprint.h"
#include "Analysis/Ranges.h"
#include "Outline/Stages.h"

namespace specc {

/// A function that calls itself more than once, and has hooks only at its top level.
struct Recursion {
  llvm::Function *Top = nullptr;
  /// The same without hooks, which the top level and it itself call.
  llvm::Function *Deep = nullptr;
};

class ForkPlan {
public:
  /// Nothing unless all long stages are recursive calls with proven ranges.
  static std::optional<ForkPlan> of(const Sequence &Found, Recursion Self, Footprints &Effects);

  /// From the functions of the stages.
  void addInspector(Block &Subject, llvm::ArrayRef<llvm::Function *> Stages, Recursion Self) const;

private:
  void replaceWithReports(llvm::CallBase &Call) const;

  ProvenRanges Proven;
  /// A bit for each stage that may run before the calls ahead of it.
  uint64_t Harmless = 0;
};

} // namespace specc

#endif
