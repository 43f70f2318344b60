// Runs iterations that an inspector shows to be independent, untracked and in the
// program's own memory.
#ifndef SPECC_RUNTIME_INPLACE_SWEEP_H
#define SPECC_RUNTIME_INPLACE_SWEEP_H

#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "policy/NestPolicy.h"

#include "specc/abi.h"

namespace specc {

SweepOutcome sweep(Pool &Workers, const specc_block &Loop, specc_task *Code, char *Frame,
                   uint64_t Iterations, unsigned Chunks, ProgramState &State);

} // namespace specc

#endif
