// A copy of the program's code is optimized further than its original. Some results depend on how
// far that goes, so they are settled first, as the original has them.
#ifndef SPECC_OUTLINE_SETTLING_H
#define SPECC_OUTLINE_SETTLING_H

#include <llvm/IR/Module.h>

namespace specc {

/// Also lets the optimizer at a copy of unoptimized code. True if it is now worth simplifying.
bool settle(llvm::Function &Copy);

/// Must follow the last inlining of settled copies.
void releaseOperands(llvm::Module &Code);

} // namespace specc

#endif
