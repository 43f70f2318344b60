// The C library's hidden state, as ordinary shared memory. The master copies it
// here while tasks run, so it is tracked, forecast and validated like the rest.
#ifndef SPECC_RUNTIME_MEMORY_HIDDENSTATE_H
#define SPECC_RUNTIME_MEMORY_HIDDENSTATE_H

#include "memory/Patch.h"

#include <algorithm>
#include <cstdlib>

namespace specc {

/// A descriptor stands where a stream would, as a number that is too low to be an address.
constexpr Address streamOf(int Descriptor) { return Address(Descriptor) + 1; }
constexpr int descriptorOf(Address Stream) { return int(Stream - 1); }
constexpr bool isDescriptor(Address Stream) { return Stream - 1 < PageSize - 1; }

/// Input that the master has peeked at and not yet consumed.
struct InputWindow {
  Address Stream = 0;
  Extent Bytes;
  /// The first of them are in the stream's buffer. It would fetch the rest in blocks.
  size_t Buffered = 0;
  size_t BlockSize = 1;
  /// Each fetch flushes `stdout`, as before a prompt is answered.
  bool FlushesOutput = false;

  /// The first offset from this one on at which a block starts.
  size_t nextBlock(size_t Offset) const {
    return Buffered + alignUp(std::max(Offset, Buffered) - Buffered, BlockSize);
  }
  /// `fread` passes such a buffer by, and fetches no more than it was asked for.
  bool hasTinyBlocks() const { return BlockSize > 1 && BlockSize < 128; }
};

/// Offsets in a window.
struct InputPosition {
  uint32_t Taken = 0;
  /// Past the last byte that was put back after the stream had fetched a block for it.
  uint32_t Fetched = 0;
};

/// What decides where a stream flushes a short text, beside its length.
enum class Flushing : uint8_t {
  ByLength,
  ByLine, ///< Its last newline, if a call ends there.
  ByCall, ///< How it is cut into calls and conversions.
};

struct HiddenState {
  struct UnusualStream {
    Address Stream = 0;
    Flushing How = Flushing::ByLength;
  };

  static constexpr size_t RandomWords = 32;
  /// As `setstate` takes it, the first word holds the position times this, plus the kind.
  static constexpr int RandomKinds = 5;
  static constexpr int UsualRandomKind = 3;
  static constexpr size_t MostStreams = 4;
  static constexpr size_t MostUnusualStreams = 16;

  alignas(LineSize) std::array<int32_t, RandomWords> Random;
  alignas(LineSize) drand48_data Rand48;
  alignas(LineSize) int Errno;
  alignas(LineSize) std::array<InputPosition, MostStreams> Input;
  /// Where `strtok` goes on.
  alignas(LineSize) char *Token;
  alignas(LineSize) char **Environment;
  /// It changes, in no way that can be predicted, whenever a clock may have been read.
  alignas(LineSize) uint64_t Moment;
  /// `stdin`, `stdout` and `stderr`, which a program may assign to.
  alignas(LineSize) std::array<Address, 3> StandardStreams;

  /// The program gave `random` a table of its own. Fixed while tasks run.
  alignas(LineSize) bool RandomReplaced;
  /// Whether the library's variable behind `Token` was found.
  bool HasToken;
  /// The master's, and the pages below it that hold only the executable's thread-locals.
  Address ThreadPointer;
  Extent ThreadLocals;
  /// Ends with a default entry. The gate checks that no stream is missing.
  std::array<UnusualStream, MostUnusualStreams + 1> UnusualStreams;

  Flushing flushingOf(Address Stream) const {
    return std::ranges::find_if(
               UnusualStreams,
               [&](const UnusualStream &Each) { return Each.Stream == Stream || Each.Stream == 0; })
        ->How;
  }
};

inline HiddenState &hiddenState() { return *pointerTo<HiddenState>(layout::Hidden.Begin); }

} // namespace specc

#endif
