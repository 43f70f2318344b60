// Undoes what jump threading does to a loop whose body tests its own end:
//
//   for (x = 0; x < w; x++) { ...; if (x + 1 < w) row[x + 1] += e; }
//
// That loop is left from its middle, perhaps in several places, and so has no trip count.
#ifndef SPECC_IR_LATCHES_H
#define SPECC_IR_LATCHES_H

#include "IR/FunctionEditor.h"

namespace specc {

/// Such loops are left from their latches again. The function must be normal, and stays so.
void leaveLoopsAtLatches(llvm::Function &Code, FunctionEditor &Tools);

} // namespace specc

#endif
