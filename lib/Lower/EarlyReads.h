// Takes reads of scratch out of conditional code, so that a head can log them for its tail.
//
//   if (cost < best.cost) best.model = model;
//
// The branch must run in order, but all the code that fills `model` need not.
#ifndef SPECC_LOWER_EARLYREADS_H
#define SPECC_LOWER_EARLYREADS_H

#include "Lower/Carried.h"

namespace specc {

void readScratchEarly(Draft &Head, llvm::ArrayRef<Tie> Ties);

} // namespace specc

#endif
