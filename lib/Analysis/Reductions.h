// Finds memory that is only added to, or only raised or lowered to a bound. Its
// running value matters to nothing else, but for the difference of two readings, so partial results
// can be combined.
#ifndef SPECC_ANALYSIS_REDUCTIONS_H
#define SPECC_ANALYSIS_REDUCTIONS_H

#include "specc/abi.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Dominators.h>

namespace specc {

/// The loads and stores that take part in a fold. Sums lose their overflow flags,
/// since they may start from a stale value.
llvm::DenseMap<const llvm::Instruction *, specc_fold>
findReductions(llvm::Function &Code, const llvm::DominatorTree &Dominators);

} // namespace specc

#endif
