// Plans each loop and derives its versions from its task function.
//
// This happens in the middle of Clang's own pipeline. By then variables are in
// registers and small calls are inlined, so the analyses see plain dataflow; and
// vectorization is still to come, so the versions get it as the original does.
#ifndef SPECC_LOWER_LOWER_H
#define SPECC_LOWER_LOWER_H

#include "Graph/Program.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace specc {

/// The passes fill in each block's plan or refusal. `OpenWorld`: other code may
/// use the module's external names. `Effort` scales the budget for copies.
void addLoweringPasses(llvm::PassBuilder &Builder, Program &Whole, bool OpenWorld, double Effort);

} // namespace specc

#endif
