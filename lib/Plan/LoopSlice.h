// A copy of a region's task that is being cut down to one of its versions, with
// the dependences between its instructions.
#ifndef SPECC_PLAN_LOOPSLICE_H
#define SPECC_PLAN_LOOPSLICE_H

#include "IR/Cost.h"
#include "Plan/Region.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueMap.h>

namespace specc {

using Slice = llvm::SetVector<llvm::Instruction *>;

class LoopSlice {
public:
  LoopSlice(Region &Subject, FunctionEditor &Tools, Costs &Prices);
  LoopSlice(const LoopSlice &) = delete;
  LoopSlice &operator=(const LoopSlice &) = delete;
  /// Discards the copy, unless it was released.
  ~LoopSlice();

  llvm::Function &code() const { return *Code; }
  Region &region() const { return Subject; }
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
  /// Takes it that the instruction's accesses meet no other iteration's.
  void forgetAccessesOf(const llvm::Instruction *Step) { Touched.erase(Step); }
  void setFootprint(const llvm::Instruction *Added, Footprint Own) {
    Touched[Added] = std::move(Own);
  }
  /// Callees included.
  const Footprint &footprintOf(const llvm::Instruction *Step) const;
  /// The instructions that may touch memory, in order.
  std::vector<llvm::Instruction *> accesses() const;
  llvm::ArrayRef<llvm::Instruction *> branchesControlling(const llvm::BasicBlock *Part) const;
  llvm::ArrayRef<llvm::BasicBlock *> blocksControlledBy(const llvm::Instruction *Branch) const;

  /// Adds all that the slice needs in order to run alone.
  void closeBackward(Slice &Needed) const;
  /// The fraction of the task's estimated time.
  double shareOf(const Slice &Part) const;
  /// The same, if each of the instructions took a cycle.
  double shareOfOneCycleEach(const Slice &Part) const;
  double cost() const { return TotalCost; }

private:
  /// A value that is replaced does not pass its facts on.
  struct KeepKeys : llvm::ValueMapConfig<const llvm::Value *> {
    enum { FollowRAUW = 0 }; // NOLINT(performance-enum-size)
  };

  Region &Subject;
  FunctionEditor &Tools;
  Costs &Prices;
  llvm::ValueToValueMapTy Copies;
  llvm::Function *Code;
  llvm::ValueMap<const llvm::Value *, Footprint, KeepKeys> Touched;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<llvm::Instruction *, 2>> Controllers;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<llvm::BasicBlock *, 2>> Controlled;
  llvm::DenseMap<const llvm::Instruction *, double> CostOf;
  double TotalCost = 0;
};

/// Deletes the other instructions. A branch that goes takes the shortest way on.
void keepOnly(llvm::Function &Code, llvm::function_ref<bool(llvm::Instruction *)> Kept);

} // namespace specc

#endif
