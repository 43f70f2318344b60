// Tells apart the blocks that an *allocation wrapper* makes for different callers.
//
// Points-to analysis has one object for each call of `malloc`, so all that `xmalloc` or
// `matrix_new` returns would be one. Each call of such a function gets a copy of its own instead.
#ifndef SPECC_HOOKS_WRAPPERS_H
#define SPECC_HOOKS_WRAPPERS_H

#include "IR/FunctionEditor.h"

namespace specc {

/// The task of a loop that links a matrix's rows would be shared by all copies, and tie them
/// together again. Returns the blocks that have lost their hooks.
std::vector<unsigned> unhookWrappers(llvm::Module &Code, FunctionEditor &Tools);

/// After inlining, so that it changes nothing that the optimizer knows.
void copyWrappers(llvm::Module &Code, FunctionEditor &Tools);

} // namespace specc

#endif
