// Tells buffers apart that the points-to analysis confuses, such as two that are swapped after each
// sweep. Pointers to the very start of an object lead to one object only if they are equal, so a
// comparison shows that a read meets no write, whatever its subscript is.
#ifndef SPECC_PLAN_PROOFS_BUFFERS_H
#define SPECC_PLAN_PROOFS_BUFFERS_H

#include "Plan/LoopSlice.h"

#include <llvm/ADT/DenseSet.h>

namespace specc {

/// Adds those comparisons to the slice, as requirements before its loop. Returns the loads that
/// then see no write of the loop.
llvm::DenseSet<const llvm::Instruction *> requireSeparateBuffers(LoopSlice &Steady);

} // namespace specc

#endif
