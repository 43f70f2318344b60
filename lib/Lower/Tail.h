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
#ifndef SPECC_LOWER_TAIL_H
#define SPECC_LOWER_TAIL_H

#include "Lower/Carried.h"

namespace specc {

/// Cuts the draft down to a head, marks the ties that its tail takes over, and
/// returns the tail. Null if no tail would be cheap.
llvm::Function *splitOffTail(Draft &Head, std::vector<Tie> &Ties);

} // namespace specc

#endif
