// A copy of a loop's task, with its dependence graph, that can be cut down to one of its versions.
#ifndef SPECC_PLAN_LOOPSLICE_H
#define SPECC_PLAN_LOOPSLICE_H

#include "Plan/DependenceGraph.h"

namespace specc {

class LoopSlice : public DependenceGraph {
public:
  LoopSlice(Region &Subject, FunctionEditor &Tools, Costs &Prices);
  LoopSlice(const LoopSlice &) = delete;
  LoopSlice &operator=(const LoopSlice &) = delete;
  /// Discards the copy, unless it was released.
  ~LoopSlice();

  FunctionEditor &tools() const { return Tools; }
  llvm::Function &release() { return *std::exchange(Code, nullptr); }

  /// Must follow any change to the control flow.
  void reanalyze();
  /// Turns all of the loop's own exits into requirements.
  void assumeNoExit();

  /// The copy of an instruction of the region's task. Null for any other value.
  llvm::Instruction *copyOf(const llvm::Value *Original) const {
    return llvm::dyn_cast_or_null<llvm::Instruction>(Copies.lookup(Original));
  }

private:
  FunctionEditor &Tools;
  Costs &Prices;
  llvm::ValueToValueMapTy Copies;
};

/// Deletes the other instructions. A branch that goes takes the shortest way on.
void keepOnly(llvm::Function &Code, llvm::function_ref<bool(llvm::Instruction *)> Kept);

} // namespace specc

#endif
