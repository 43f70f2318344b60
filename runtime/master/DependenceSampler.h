// Finds out what ties a loop's iterations together, without slowing the program.
//
// A sampler is a copy of the program's process, made between two iterations. It becomes a master
// with one slave, runs the next iterations as tasks one after another, and reports what each read
// from the ones before. It replays no effects and consumes no input.
#ifndef SPECC_RUNTIME_MASTER_DEPENDENCESAMPLER_H
#define SPECC_RUNTIME_MASTER_DEPENDENCESAMPLER_H

#include "platform/ProgramState.h"
#include "platform/System.h"

#include <array>
#include <atomic>

namespace specc {

struct Runtime;

/// In memory that both processes share.
struct SamplerLog {
  /// Of `Text`, which holds whole JSON objects with commas between.
  std::atomic<size_t> Length;
  std::array<char, size_t(128) << 10> Text;
};

/// Runs in the copy, for about that long.
[[noreturn]] void sampleDependences(Runtime &Shared, unsigned Block, char *Frame,
                                    Seconds PerIteration, Seconds Term, ProgramState &State,
                                    SamplerLog &Log);

} // namespace specc

#endif
