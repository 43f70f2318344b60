// The C library's hidden state, as ordinary shared memory. The master copies it
// here while tasks run, so it is tracked, forecast and validated like the rest.
#ifndef SPECC_RUNTIME_MEMORY_HIDDENSTATE_H
#define SPECC_RUNTIME_MEMORY_HIDDENSTATE_H

#include "memory/Patch.h"

#include <cstdlib>

namespace specc {

/// Input that the master has peeked at and not yet consumed.
struct InputWindow {
  Address Stream = 0;
  Extent Bytes;
};

struct HiddenState {
  static constexpr size_t RandomWords = 32;
  static constexpr size_t MostStreams = 4;

  /// As `setstate` takes it: type and position, then the table.
  alignas(LineSize) std::array<int32_t, RandomWords> Random;
  alignas(LineSize) drand48_data Rand48;
  /// The program gave `random` a table of its own. Fixed while tasks run.
  alignas(LineSize) bool RandomReplaced;
  alignas(LineSize) int Errno;
  /// How much of each window has been read.
  alignas(LineSize) std::array<uint64_t, MostStreams> InputPosition;
};

inline HiddenState &hiddenState() { return *pointerTo<HiddenState>(layout::Hidden.Begin); }

} // namespace specc

#endif
