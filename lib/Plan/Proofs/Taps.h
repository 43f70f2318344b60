// *Taps* are the iterations of a deeper loop that takes its distances from a table:
//
//   for (x...) for (t...) row[x + dx[t]] += error * weight[t];
//
// For each tap the address moves steadily with x. So the inspector interchanges the two loops, and
// reports one line for each tap.
#ifndef SPECC_PLAN_PROOFS_TAPS_H
#define SPECC_PLAN_PROOFS_TAPS_H

#include "Plan/LoopSlice.h"

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace specc {

/// Only aligned words of read-only memory.
bool canLoadEarly(const llvm::Instruction &Step, const LoopSlice &Head);
/// Makes the load read zeros where it would fault. It then gives the program's value whenever the
/// program loads that too.
void guardLoad(llvm::LoadInst &Load);

class Taps {
public:
  Taps(LoopSlice &Head, const llvm::Loop &Deeper, llvm::SCEVExpander &Expander);

  /// False unless some exit bounds their number alike at all positions.
  bool areCounted() const { return Count != nullptr; }
  /// The term for one tap. What that needs is computed before the outer loop.
  const llvm::SCEV *atOneTap(const llvm::SCEV *Term);
  /// Puts a loop over the taps around all that was computed for one. It changes the control flow.
  void repeatForEach();

private:
  class Rewriter;

  LoopSlice &Head;
  const llvm::Loop &Deeper;
  llvm::ScalarEvolution &Evolution;
  llvm::SCEVExpander &Expander;
  llvm::Value *Count = nullptr;
  /// Stands for the tap's number, until there is a loop.
  llvm::Instruction *Number = nullptr;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Loaded;
};

} // namespace specc

#endif
