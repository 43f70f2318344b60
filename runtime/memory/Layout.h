// Where the runtime keeps its own memory: from 64 to 96 TiB, where Linux puts nothing of a program
// that is not position-independent. The program's memory stays wherever it is.
#ifndef SPECC_RUNTIME_MEMORY_LAYOUT_H
#define SPECC_RUNTIME_MEMORY_LAYOUT_H

#include "specc/abi.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace specc {

using Address = uintptr_t;

template <typename T = char> T *pointerTo(Address Where) {
  return reinterpret_cast<T *>(Where); // NOLINT(performance-no-int-to-ptr)
}
inline Address addressOf(const void *Pointer) { return reinterpret_cast<Address>(Pointer); }
constexpr Address alignDown(Address Where, size_t Unit) { return Where / Unit * Unit; }
constexpr Address alignUp(Address Where, size_t Unit) { return alignDown(Where + Unit - 1, Unit); }

struct Extent {
  Address Begin = 0;
  Address End = 0;

  bool operator==(const Extent &) const = default;
  constexpr size_t size() const { return End - Begin; }
  constexpr bool contains(Address Where, size_t Size = 1) const {
    return Where >= Begin && Where < End && Size <= End - Where;
  }
  /// The two must overlap.
  constexpr Extent within(Extent Other) const {
    return {std::max(Begin, Other.Begin), std::min(End, Other.End)};
  }
  constexpr bool overlaps(Extent Other) const { return Begin < Other.End && Other.Begin < End; }
};

constexpr size_t KiB = 1024, MiB = KiB * KiB, GiB = KiB * MiB, TiB = KiB * GiB;
constexpr size_t PageSize = 4 * KiB;

namespace layout {

constexpr Extent Reserved{64 * TiB, 96 * TiB};

/// Addresses that differ by a multiple of this have one shadow byte. No two are ever both in use.
constexpr size_t ShadowSize = size_t(1) << SPECC_SHADOW_BITS;
constexpr Address fold(Address Where) { return Where % ShadowSize; }
/// Half a page is added so that a byte and its shadow fall in different cache sets.
/// AMD's first-level cache cannot hold two lines whose low 28 bits agree.
constexpr Address ShadowOffset = Reserved.Begin + PageSize / 2;
/// What a slave's tracker knows of each line and of each page.
constexpr Address LineIndex = 81 * TiB;
constexpr Address PageIndex = 82 * TiB;
constexpr Extent Tracking{Reserved.Begin, 83 * TiB};

constexpr Extent OwnHeap{83 * TiB, 87 * TiB};

/// What heads log for their tails. Local slaves share it, and each writes only to
/// slots of its own.
constexpr size_t LogSlotSize = 64 * MiB;
constexpr size_t LogSlotsPerSlave = 64;
constexpr Address Logs = 87 * TiB;
constexpr Extent Commits{91 * TiB, 91 * TiB + MiB};
constexpr Extent Mailboxes{Commits.End, Commits.End + 64 * KiB};

/// The C library's hidden state, which tasks use as if it were the program's memory.
constexpr Extent Hidden{92 * TiB, 92 * TiB + 64 * KiB};
/// On a slave: a task's stack and private heap, out of reach of any stale 32-bit index into the
/// rest, and the other way round.
constexpr Extent TaskStack{93 * TiB, 93 * TiB + 64 * MiB};
constexpr Extent PrivateHeap{TaskStack.End, TaskStack.End + GiB};
constexpr Extent TaskMemory{TaskStack.Begin, PrivateHeap.End};
/// On a slave: the copies that tasks run of other libraries' code.
constexpr Extent Translations{94 * TiB, 94 * TiB + 64 * MiB};

} // namespace layout
} // namespace specc

#endif
