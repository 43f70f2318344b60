// Finds *stamps*: marks that are only compared with a counter, so that no iteration need clear
// them.
//
//   ++epoch;  ...  if (seen[v] != epoch) { seen[v] = epoch; ... }
//
// What earlier iterations left in `seen` differs from run to run of a task, and the outcome does
// not. So such a load reports only what it was compared with, and the gate checks that memory holds
// none of that.
#ifndef SPECC_PLAN_STAMPS_H
#define SPECC_PLAN_STAMPS_H

#include "Plan/Region.h"

namespace specc {

/// The test for equality that is all that becomes of a loaded integer, or null. The load can be
/// moved down to it.
llvm::ICmpInst *soleComparisonOf(llvm::Instruction &Load);
/// The other side of that test.
llvm::Value *comparandOf(const llvm::ICmpInst &Test, const llvm::Instruction &Load);

/// Each load of a stamp, with the number of its group, from 1. Loads of one group have one size,
/// and those of different groups never overlap.
llvm::DenseMap<const llvm::Instruction *, unsigned> findStamps(const Region &Subject);

} // namespace specc

#endif
