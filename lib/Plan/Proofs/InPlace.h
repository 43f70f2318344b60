// A loop with no effect but on memory can run *in place*, untracked, on the
// master's own cores. Its *inspector* goes first: it steps through the loop on
// read-only data and reports the ranges that the real loop would touch. If no two
// chunks conflict, they run at once, each from the frame that the inspector left.
#ifndef SPECC_PLAN_PROOFS_INPLACE_H
#define SPECC_PLAN_PROOFS_INPLACE_H

#include "Plan/LoopSlice.h"

namespace specc {

/// Cuts a slice without exits down to an inspector, and returns a letter for each
/// access that it reports. Nothing if the loop has no cheap inspector. `SeparatesBuffers`: see
/// Buffers.h.
std::optional<std::string> cutToInspector(LoopSlice &Steady, llvm::ArrayRef<specc_carried> Carried,
                                          Costs &Prices, bool SeparatesBuffers);

/// The same for a *scout*, which reports nothing. It only finds out whether the loop would be left.
bool cutToScout(LoopSlice &Steady, Costs &Prices);

/// Cuts the slice down to what is `Needed`. False unless that takes a small part of the `Whole`
/// time.
bool finishInspector(LoopSlice &Steady, const Slice &Needed, double Whole, Costs &Prices);

/// Other iterations may write it.
bool isContended(const Places &Reached, const Region &Subject);
/// As in `specc_block`.
char letterOf(const MemoryOperand &Operand, const Footprint &Touched);

/// Then bare threads can run it.
bool hasOnlyMemoryEffects(llvm::ArrayRef<llvm::Function *> Functions);

/// Drops the requirements, which the inspector has checked.
void cutToInPlace(LoopSlice &Steady);

} // namespace specc

#endif
