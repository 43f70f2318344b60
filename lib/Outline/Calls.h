// What the search for sequences must know of the functions that they call.
#ifndef SPECC_OUTLINE_CALLS_H
#define SPECC_OUTLINE_CALLS_H

#include "Hooks/Rehearsal.h"
#include "IR/FunctionEditor.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>

namespace specc {

class CallFacts {
public:
  CallFacts(llvm::Module &Code, FunctionEditor &Tools, const Rehearsal *Unhooked = nullptr);

  /// It may run code that nobody has seen, and come back from it.
  bool isOpen(const llvm::Instruction &Step) const;
  /// A call that may take long.
  bool isHeavy(const llvm::Instruction &Step) const;
  bool isHeavy(const llvm::Loop &Around) const;
  /// It is long, and the optimizer will delete it if no hook gets in the way.
  bool isDoomed(const llvm::Instruction &Step) const;
  bool isDoomed(const llvm::Loop &Around) const;
  /// How many loops lie around the function's calls, at most.
  unsigned depthOf(const llvm::Function &Code) const { return Depths.lookup(&Code); }

  static constexpr unsigned Deep = 4;

private:
  void spreadDepths(llvm::Module &Code);

  FunctionEditor &Tools;
  const Rehearsal *Unhooked;
  llvm::DenseSet<const llvm::Function *> Closed;
  llvm::DenseSet<const llvm::Function *> Long;
  llvm::DenseMap<const llvm::Function *, unsigned> Depths;
};

} // namespace specc

#endif
