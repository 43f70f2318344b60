// Runs the nests that Polly has rearranged.
#ifndef SPECC_RUNTIME_INPLACE_TILES_H
#define SPECC_RUNTIME_INPLACE_TILES_H

#include "inplace/Sweep.h"

namespace specc {

/// In the chunks of a sweep or, with none, as a whole whose parallel loops use the workers.
SweepOutcome runTiled(Pool &Workers, const specc_block &Loop, char *Frame, uint64_t Iterations,
                      unsigned Chunks, ProgramState &State);

} // namespace specc

#endif
