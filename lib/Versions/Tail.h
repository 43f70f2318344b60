// Splits a loop in two, where a cheap part must run in order:
//
//   for (...) { x = heavy(i); sum += x; if (sum > limit) break; }
//
//   head:  for (...) { x = heavy(i); log(x); }
//   tail:  for (...) { sum += logged(); require(sum <= limit); }
//
// Heads run in parallel. Each tail runs when its head is the oldest, and repeats
// the original operations, so floating-point results keep every bit. The two
// parts share no memory that either writes.
#ifndef SPECC_VERSIONS_TAIL_H
#define SPECC_VERSIONS_TAIL_H

#include "Plan/Dependences.h"

namespace specc {

/// Cuts the slice down to a head, marks the dependences that its tail takes over, and
/// returns the tail. Null if no tail would be cheap.
llvm::Function *splitOffTail(LoopSlice &Head, std::vector<LoopCarriedDependence> &Dependences);

} // namespace specc

#endif
