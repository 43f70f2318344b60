// Takes reads of scratch out of conditional code, so that a head can log them for its tail.
//
//   if (cost < best.cost) best.model = model;
//
// The branch must run in order, but all the code that fills `model` need not.
#ifndef SPECC_PLAN_EARLYREADS_H
#define SPECC_PLAN_EARLYREADS_H

#include "Plan/Dependences.h"

namespace specc {

void readScratchEarly(LoopSlice &Head, llvm::ArrayRef<LoopCarriedDependence> Dependences);

} // namespace specc

#endif
