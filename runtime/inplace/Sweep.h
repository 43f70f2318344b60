// Runs iterations that an inspector shows to be independent, untracked and in the
// program's own memory.
#ifndef SPECC_RUNTIME_INPLACE_SWEEP_H
#define SPECC_RUNTIME_INPLACE_SWEEP_H

#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "platform/System.h"

#include "specc/abi.h"

namespace specc {

struct SweepResult {
  uint64_t Iterations = 0;
  unsigned Chunks = 0;
  /// The workers' time together.
  Seconds Work = 0;
  /// Not 0: nothing ran, because what follows this many iterations may depend on them.
  uint64_t Refuted = 0;
  /// The loop ends within the iterations that were left out.
  bool NearsExit = false;
};

SweepResult sweep(Pool &Workers, const specc_block &Loop, specc_task *Code, char *Frame,
                  uint64_t Iterations, unsigned Chunks, ProgramState &State);

} // namespace specc

#endif
