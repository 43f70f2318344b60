// The dependence graph of a loop. Its nodes are the instructions of the loop's task, each with its
// cost and the fields that it touches. Edges come from values, from control and from memory. Those
// that cross iterations are in Dependences.h.
#ifndef SPECC_PLAN_DEPENDENCEGRAPH_H
#define SPECC_PLAN_DEPENDENCEGRAPH_H

#include "IR/Cost.h"
#include "Plan/Region.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueMap.h>

namespace specc {

using Slice = llvm::SetVector<llvm::Instruction *>;

class DependenceGraph {
public:
  llvm::Function &code() const { return *Code; }
  Region &region() const { return Subject; }

  /// Callees included.
  const Footprint &footprintOf(const llvm::Instruction *Step) const;
  void setFootprint(const llvm::Instruction *Added, Footprint Own) {
    Touched[Added] = std::move(Own);
  }
  /// Takes it that the instruction's accesses meet no other iteration's.
  void forgetAccessesOf(const llvm::Instruction *Step) { Touched.erase(Step); }

  /// The instructions that may touch memory, in order.
  std::vector<llvm::Instruction *> accesses() const;
  std::vector<llvm::Instruction *> writersOf(const Places &Where) const;
  llvm::ArrayRef<llvm::Instruction *> branchesControlling(const llvm::BasicBlock *Part) const;
  llvm::ArrayRef<llvm::BasicBlock *> blocksControlledBy(const llvm::Instruction *Branch) const;

  /// Adds all that the slice needs in order to run alone.
  void closeBackward(Slice &Needed) const;
  /// The fraction of the task's estimated time.
  double shareOf(const Slice &Part) const;
  /// The same, if each of the instructions took a cycle.
  double shareOfOneCycleEach(const Slice &Part) const;
  double cost() const { return TotalCost; }

protected:
  explicit DependenceGraph(Region &Subject) : Subject(Subject) {}

  /// Finds the control edges and the costs.
  void connect(FunctionEditor &Tools, Costs &Prices);

  Region &Subject;
  llvm::Function *Code = nullptr;

private:
  /// A value that is replaced does not pass its facts on.
  struct KeepKeys : llvm::ValueMapConfig<const llvm::Value *> {
    enum { FollowRAUW = 0 }; // NOLINT(performance-enum-size)
  };

  llvm::ValueMap<const llvm::Value *, Footprint, KeepKeys> Touched;
  llvm::DenseMap<const llvm::BasicBlock *, llvm::SmallVector<llvm::Instruction *, 2>> Controllers;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<llvm::BasicBlock *, 2>> Controlled;
  llvm::DenseMap<const llvm::Instruction *, double> CostOf;
  double TotalCost = 0;
};

} // namespace specc

#endif
