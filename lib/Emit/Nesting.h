// Where each basic block stands in structured C.
//
// A block stands inside the branch that alone leads to it. Any other follows its dominator, or the
// loop that it leaves. C has `goto` for the
// jumps that are left over, so irreducible code needs nothing more.
#ifndef SPECC_EMIT_NESTING_H
#define SPECC_EMIT_NESTING_H

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace specc {

struct Nesting {
  using Blocks = llvm::SmallVector<const llvm::BasicBlock *, 2>;

  llvm::DenseSet<const llvm::BasicBlock *> LoopHeaders;
  llvm::DenseSet<const llvm::BasicBlock *> InBranch;
  /// By the dominator, and by the loop's header.
  llvm::DenseMap<const llvm::BasicBlock *, Blocks> AfterBlock;
  llvm::DenseMap<const llvm::BasicBlock *, Blocks> AfterLoop;

  explicit Nesting(const llvm::Function &Code);
};

} // namespace specc

#endif
