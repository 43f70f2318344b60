// Keeps the compiler's time in proportion to the program's size. Planning a loop is cheap, and
// optimizing its versions is not. So every loop is planned, and the budget only chooses whose
// tracked code is optimized, and which blocks get the copies that they can do without.
#ifndef SPECC_LOWER_BUDGET_H
#define SPECC_LOWER_BUDGET_H

#include "Graph/Program.h"
#include "IR/FunctionEditor.h"

namespace specc {

/// The hooked blocks by a guess at their time. Loops come first, since what is done with a sequence
/// depends on the loops inside it.
std::vector<Block *> hottestFirst(llvm::Module &Code, Program &Whole, FunctionEditor &Tools);

/// Refuses the loops that are never reached, before their tasks have cost any time. `OpenWorld` is
/// as in Lower.h.
void abandonUnreachedLoops(llvm::Module &Code, Program &Whole, FunctionEditor &Tools,
                           bool OpenWorld);

/// The function goes to the quick instruction selector as it is.
void skipOptimization(llvm::Function &Code);

/// How much code may be added to the module. Functions that it has counted must stay.
class CopyBudget {
public:
  CopyBudget(const llvm::Module &Code, double Effort);
  /// Whether no more than that share is spent.
  bool allows(double Share = 1);
  /// What was added since the last question costs nothing.
  void exemptNewCode();
  /// A copy that came to nothing took time too.
  void noteDiscarded(const llvm::Function &Copy) { Spent += Copy.getInstructionCount(); }

private:
  const llvm::Function *LastCounted;
  double Total = 0;
  double Spent = 0;
};

} // namespace specc

#endif
