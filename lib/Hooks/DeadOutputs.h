// A task puts each variable that it changes back in the frame, and the optimizer cannot see that
// nobody takes it out. Work that the original drops as unused would then be done after all.
#ifndef SPECC_HOOKS_DEADOUTPUTS_H
#define SPECC_HOOKS_DEADOUTPUTS_H

#include "Graph/Program.h"
#include "IR/FunctionEditor.h"

namespace specc {

/// Dead code elimination through frames: a store to a slot counts only if a load of it does.
void removeDeadOutputs(llvm::Module &Code, const Program &Whole, FunctionEditor &Tools);

} // namespace specc

#endif
