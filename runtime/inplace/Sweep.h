// Runs iterations that an inspector shows to be independent, untracked and in the
// program's own memory.
#ifndef SPECC_RUNTIME_INPLACE_SWEEP_H
#define SPECC_RUNTIME_INPLACE_SWEEP_H

#include "inplace/AccessSet.h"
#include "memory/Patch.h"
#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "policy/NestPolicy.h"

#include "specc/abi.h"

namespace specc {

/// Whether a fold begins from a value for which `fmax` goes elsewhere than a comparison does.
bool startsOddly(const specc_block &Loop, const char *Frame);

SweepOutcome sweep(Pool &Workers, const specc_block &Loop, specc_task *Code, char *Frame,
                   uint64_t Iterations, unsigned Chunks, ProgramState &State);

struct alignas(LineSize) SweepChunk {
  uint64_t Count = 0;
  /// Its own copy, which it leaves its folds in.
  char *Frame = nullptr;
  int Errno = 0;
  uint32_t FloatFlags = 0;
  Seconds Duration = 0;
};

/// Runs independent chunks, which touch no more than that. Returns how many of the first have run.
/// The others must have changed nothing.
using ChunkRunner = std::function<unsigned(std::span<SweepChunk>, std::span<const AccessSet>)>;
SweepOutcome sweep(const ChunkRunner &Run, const specc_block &Loop, char *Frame,
                   uint64_t Iterations, unsigned Chunks, ProgramState &State);

} // namespace specc

#endif
