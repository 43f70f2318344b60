// The addresses that an access takes over whole loops, as one range that can be computed before
// them.
#ifndef SPECC_PLAN_PROOFS_SWEEPS_H
#define SPECC_PLAN_PROOFS_SWEEPS_H

#include "Analysis/Footprint.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace specc {

/// `Count` items of `Size` bytes, `Stride` apart, as known at `At`.
struct Sweep {
  const llvm::SCEV *First, *Size, *Stride, *Count;
  llvm::Instruction *At;
  /// Set if a 32-bit subscript was taken not to wrap. That holds while the sweep stays within
  /// `Reach` bytes above `Origin` or, if the subscript is signed, below it.
  const llvm::SCEV *Origin = nullptr;
  int64_t Reach = 0;
  bool Signed = false;
};

/// Of one access, outside any loop.
Sweep sweepOf(llvm::Instruction &Step, const MemoryOperand &Operand,
              llvm::ScalarEvolution &Evolution);

/// Computes a 32-bit subscript in 64 bits, where it moves in steps that can be followed.
void assumeNoWrap(Sweep &Range, llvm::ScalarEvolution &Evolution);
/// Adds the requirement that this was right.
void requireNoWrap(const Sweep &Range, llvm::ScalarEvolution &Evolution,
                   llvm::SCEVExpander &Expander);

/// How often the loop goes round again: at most, or exactly if it has one exit. It may add the
/// requirement, before the loop, that a narrow counter does not wrap.
const llvm::SCEV *repeatsOf(const llvm::Loop &Subject, llvm::ScalarEvolution &Evolution,
                            llvm::SCEVExpander &Expander);

/// Covers all iterations of the loop around the sweep, if it can.
bool widen(Sweep &Range, const llvm::Loop &Around, llvm::ScalarEvolution &Evolution,
           llvm::SCEVExpander &Expander);

/// Unrolled code touches neighbouring items one by one. False unless `Other` touches or overlaps
/// `Range`, which then covers both.
bool absorb(Sweep &Range, const Sweep &Other, llvm::ScalarEvolution &Evolution);

} // namespace specc

#endif
