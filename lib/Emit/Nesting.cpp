#include "Emit/Nesting.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace specc {

Nesting::Nesting(const Function &Code) {
  // Compilers limit the nesting of braces, and so do readers.
  constexpr unsigned DeepestBranch = 16;
  DominatorTree Dominators(const_cast<Function &>(Code));
  LoopInfo Loops(Dominators);
  DenseMap<const BasicBlock *, unsigned> Depths;
  for (const BasicBlock *Part : ReversePostOrderTraversal<const Function *>(&Code)) {
    if (Loops.isLoopHeader(Part))
      LoopHeaders.insert(Part);
    if (Part->isEntryBlock())
      continue;
    const BasicBlock *Above = Dominators[Part]->getIDom()->getBlock();
    bool HasOneWayIn = all_of(predecessors(Part), [&](const BasicBlock *From) {
      return From == Above || Dominators.dominates(Part, From);
    });
    const Loop *Left = nullptr;
    for (const Loop *Each = Loops.getLoopFor(Above); Each && !Each->contains(Part);
         Each = Each->getParentLoop())
      Left = Each;
    bool IsShortWayOut = Left && Dominators[Part]->isLeaf() && !Loops.isLoopHeader(Part) &&
                         !Left->getUniqueExitBlock();

    unsigned Depth = Depths.lookup(Left ? Left->getHeader() : Above);
    if (HasOneWayIn && (IsShortWayOut || (!Left && Depth < DeepestBranch))) {
      InBranch.insert(Part);
      Depth += Above->getSingleSuccessor() == nullptr;
    } else {
      (Left ? AfterLoop[Left->getHeader()] : AfterBlock[Above]).push_back(Part);
    }
    Depths[Part] = Depth;
  }
}

} // namespace specc
