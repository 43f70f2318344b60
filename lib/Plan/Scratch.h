// Tells *scratch*, which each iteration fills before it reads it, from memory that carries
// something from one iteration to the next. It is a guess, which the gate checks: it only keeps the
// accesses out of forecasts and tails.
#ifndef SPECC_PLAN_SCRATCH_H
#define SPECC_PLAN_SCRATCH_H

#include "IR/FunctionEditor.h"
#include "Plan/Region.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace specc {

class ScratchFinder {
public:
  ScratchFinder(const Region &Subject, FunctionEditor &Tools);

  bool isScratch(const Places &Where) const;

private:
  struct Access {
    llvm::Instruction *Step;
    Footprint Own;
    /// It may cover an array within one iteration.
    bool Repeats;
  };

  void walk(llvm::Function &Code, int Depth);

  const Region &Subject;
  FunctionEditor &Tools;
  llvm::SmallPtrSet<const llvm::Function *, 8> Walked;
  /// In the order in which an iteration first makes them.
  std::vector<Access> Accesses;
};

} // namespace specc

#endif
