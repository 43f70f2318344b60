// A wavefront's inspector reports what each strand of one iteration may touch at each position.
// Where it can, one report covers a whole loop (Lines.h). Otherwise it steps through the positions.
#ifndef SPECC_PLAN_PROOFS_REACHES_H
#define SPECC_PLAN_PROOFS_REACHES_H

#include "Plan/Proofs/Strands.h"

namespace specc {

/// Cuts the head down to the inspector, and returns the accesses that it reports. Nothing if there
/// is no cheap one. It also reports how much the `Logs` will store.
std::optional<std::vector<specc_strand_access>>
cutToStrandInspector(LoopSlice &Head, const Strands &Parts, const Slice &Logs, Costs &Prices);

} // namespace specc

#endif
