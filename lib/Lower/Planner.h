// Decides what is done with each hooked block, and derives its versions from its task function.
#ifndef SPECC_LOWER_PLANNER_H
#define SPECC_LOWER_PLANNER_H

#include "Graph/Program.h"
#include "IR/FunctionEditor.h"

namespace specc {

/// `OpenWorld` and `Effort` are as in Lower.h.
void lowerBlocks(llvm::Module &Code, Program &Whole, FunctionEditor &Tools, bool OpenWorld,
                 double Effort);

} // namespace specc

#endif
