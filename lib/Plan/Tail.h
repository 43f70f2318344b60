// Plans to split a loop in two, where a cheap part must run in order:
//
//   for (...) { x = heavy(i); sum += x; if (sum > limit) break; }
//
//   head:  for (...) { x = heavy(i); log(x); }
//   tail:  for (...) { sum += logged(); require(sum <= limit); }
//
// Heads run in parallel. Each tail runs when its head is the oldest, and repeats
// the original operations, so floating-point results keep every bit. The two
// parts share no memory that either writes, unless the head *hands over*:
//
//   for (...) { fill(row[i]); insert(table, row[i]); }
//
// The tail then starts from what its head has written. Unless those writes go to new blocks, that
// holds only for tasks of one iteration, so it is the last resort.
#ifndef SPECC_PLAN_TAIL_H
#define SPECC_PLAN_TAIL_H

#include "Plan/Dependences.h"
#include "Plan/OrderedPart.h"

namespace specc {

struct TailPlan {
  /// It has no exit that the tail would decide.
  std::unique_ptr<LoopSlice> Loop;
  Slice Ordered;
  /// The head's writes that the tail may read.
  Slice HandedOver;
  Handover Needs = Handover::Nothing;
};

/// Marks the dependences that the tail takes over. Nothing if no tail would be cheap.
std::optional<TailPlan> planTail(Region &Subject, FunctionEditor &Tools, Costs &Prices,
                                 llvm::MutableArrayRef<LoopCarriedDependence> Dependences,
                                 Handover Allowed);

} // namespace specc

#endif
