// Plan/Proofs holds every proof that lets an access pass by the gate, and so is trusted code:
//
//   Ownership           a task's untracked accesses
//   InPlace, Sweeps     the ranges that an inspector reports for a loop's chunks
//   Buffers             reads that an inspector need not report
//   Counters            sums that it need not report
//   Strands             the parts of an iteration that a wavefront may interleave
//   Reaches, Lines      what its inspector reports of them,
//   Taps                also in deeper loops that take their distances from a table
//   Fork                the ranges of a recursion's calls
//
// With --verify, each access that one of them vouches for is reported to the runtime, which holds
// it against what the block really does.
#ifndef SPECC_INSTRUMENT_AUDIT_H
#define SPECC_INSTRUMENT_AUDIT_H

#include "Plan/Tracking.h"

namespace specc {

/// For a marked function that will run on slaves.
void auditUntracked(llvm::Function &Code);

/// For a version that runs in place: all accesses, in it and in new copies of its callees.
void auditInPlace(llvm::Function &Version, FunctionEditor &Tools, TrackingMarker &Sites);

} // namespace specc

#endif
