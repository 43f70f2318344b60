// The master runs a loop's oldest iterations in the original code while slaves run later ones. What
// is proven of the loop holds only up to the places where a task would end, since no analysis has
// seen what follows. So before each such place the original code gets
//
//   if (specc_speculating) specc_interrupt();
//
// which squashes all tasks. Whatever comes next may then write anywhere, jump out, or fork.
#ifndef SPECC_VERSIONS_GUARDS_H
#define SPECC_VERSIONS_GUARDS_H

#include "Outline/TaskBody.h"

namespace specc {

/// `Shares`: the code that the master runs of the loops that can run on slaves.
void guardObstacles(llvm::ArrayRef<llvm::Function *> Shares, const TaskBodies &Bodies,
                    FunctionEditor &Tools);

/// A copy of a tail that the master can run untracked. Null if the tail may have to be undone.
llvm::Function *makePlainTail(llvm::Function &Tail, FunctionEditor &Tools);

} // namespace specc

#endif
