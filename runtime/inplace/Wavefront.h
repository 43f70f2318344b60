// Overlaps iterations that depend on each other, untracked and in the program's own memory.
//
// A worker takes a *band* of iterations and has the inspector place their strands (Skew.h). It then
// runs the band in *tiles*, each a range of ticks. A tile waits only until the band before has
// passed its ticks. The tails run last, in order.
#ifndef SPECC_RUNTIME_INPLACE_WAVEFRONT_H
#define SPECC_RUNTIME_INPLACE_WAVEFRONT_H

#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "policy/NestPolicy.h"

#include "specc/abi.h"

namespace specc {

struct WavefrontRequest {
  uint64_t Iterations = 0;
  unsigned Workers = 0;
  /// A guess at the time of one iteration.
  Seconds PerIteration = 0;
};

SweepOutcome runWavefront(Pool &Workers, const specc_block &Loop, char *Frame,
                          const WavefrontRequest &Asked, ProgramState &State);

} // namespace specc

#endif
