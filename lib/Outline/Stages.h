// Finds *sequences*: stretches of a function in which something long follows
// something else that is long.
//
//   a = f(x);  print(a);  if (test) g(y); else h(z);
//   |   0   |  |       1        |  | 2 |      | 3 |
//
// The code is *cut* before and after each call or loop that may take long. A *stage*
// runs from one cut to whichever it meets next. A sequence stays within one iteration
// of the loop around it, and ends before any call into unseen code.
//
// This works on LLVM IR before inlining, so a call may be part of an expression.
#ifndef SPECC_OUTLINE_STAGES_H
#define SPECC_OUTLINE_STAGES_H

#include "Graph/Program.h"
#include "Outline/Calls.h"
#include <llvm/ADT/SetVector.h>

namespace specc {

struct Cut {
  llvm::BasicBlock *Start = nullptr;
  BlockKind Kind = BlockKind::Branch;
  /// The call that makes it heavy, if one does.
  llvm::CallBase *Call = nullptr;
  /// The marker of `#pragma specc task`.
  llvm::CallBase *Task = nullptr;
  llvm::DebugLoc Where;
  bool Heavy = false;
  bool Guess = false;
  /// No stage may start here.
  bool Barrier = false;
};

struct Sequence {
  /// The stages, in the order of the source, and then the exits.
  std::vector<Cut> Cuts;
  unsigned StageCount = 0;

  llvm::Function &function() const { return *Cuts.front().Start->getParent(); }
  std::optional<unsigned> numberOf(const llvm::BasicBlock *Start) const;
  /// The stage's start comes first.
  std::vector<llvm::BasicBlock *> blocksOf(unsigned Stage) const;
  /// A bit for each number at which the stage may end.
  uint64_t successorsOf(unsigned Stage) const;
};

/// Splits the function's blocks at the cuts. Inner sequences come first.
/// In a recursion, only the calls of `Self` count as long.
std::vector<Sequence> findSequences(llvm::Function &Code, const llvm::Function *Self,
                                    const CallFacts &Facts, FunctionEditor &Tools);

} // namespace specc

#endif
