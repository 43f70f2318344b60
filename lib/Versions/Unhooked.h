// A hook keeps loads in inner loops and locals in memory, even while it does nothing. So where the
// blocks inside a loop cannot use the other cores, the master runs a copy of it without their
// hooks.
#ifndef SPECC_VERSIONS_UNHOOKED_H
#define SPECC_VERSIONS_UNHOOKED_H

#include "Outline/Inliner.h"

namespace specc {

bool reachesHook(llvm::Function &Code);

class UnhookedCopies {
public:
  explicit UnhookedCopies(FunctionEditor &Tools) : Tools(Tools), Calls(Tools) {}

  /// Null if the task cannot be copied. Callees are copied once for all tasks.
  llvm::Function *of(llvm::Function &Native);

private:
  void unhook(llvm::Function &Copy);
  void optimize(llvm::Function &Copy, bool IsTask);
  llvm::Function &calleeFor(llvm::Function &Original);

  FunctionEditor &Tools;
  Inliner Calls;
  llvm::DenseMap<llvm::Function *, llvm::Function *> Callees;
  llvm::DenseSet<const llvm::Function *> Finished;
};

} // namespace specc

#endif
