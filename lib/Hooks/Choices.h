// C with extensions leaves a few results to the optimizer: what `__builtin_object_size` can see,
// which operations a pragma lets it fuse, and in which order a loop that must be vectorized adds.
// A copy of such code might get another result, so only the original may run it.
#ifndef SPECC_HOOKS_CHOICES_H
#define SPECC_HOOKS_CHOICES_H

#include "IR/FunctionEditor.h"

namespace specc {

/// Whether it asks the optimizer for an object's size, or whether a value is constant.
bool isQuery(const llvm::Instruction &Step);

/// How the function's results depend on the optimizer, as the end of "it ...".
std::optional<std::string> findChoiceIn(llvm::Function &Code, FunctionEditor &Tools);

/// Where inlining may change a result, keeps the tasks' calls from counting as further callers.
void keepDecisiveInlining(llvm::Module &Code);

} // namespace specc

#endif
