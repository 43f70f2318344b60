// Gives a trip count to a loop that runs forwards or backwards as a variable says:
//
//   for (j = first; j >= 1 && j <= n; j += direction)
#ifndef SPECC_PLAN_PROOFS_DIRECTIONS_H
#define SPECC_PLAN_PROOFS_DIRECTIONS_H

#include "IR/FunctionEditor.h"

namespace specc {

/// Each such outermost loop gets a counter that ends it, and the requirement that its step is 1 or
/// -1. The function must be normal, and stays so.
void countDirectedLoops(llvm::Function &Code, FunctionEditor &Tools);

} // namespace specc

#endif
