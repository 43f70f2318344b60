// Where things lie in the address space that master and slaves have in common.
//
//   0x400000  the executable; its program variables are shared
//   4 GiB     the heap: glibc's own, moved here before its first use
//   1 TiB     the program's stack, with arguments and environment on top
//             and hidden library state after them
//   16 TiB    on a slave: a task's stack and private heap, out of reach of any
//             stale 32-bit index into the rest, and the other way round
//
// The shadow of an address outside this space is unmapped or not canonical, so
// a wild access faults before it can reach the runtime's own memory.
#ifndef SPECC_RUNTIME_MEMORY_LAYOUT_H
#define SPECC_RUNTIME_MEMORY_LAYOUT_H

#include <array>
#include <cstddef>
#include <cstdint>

// Defined by program.ld.
extern "C" char specc_text_begin[], specc_text_end[], specc_constants_begin[],
    specc_constants_end[], specc_data_begin[], specc_data_end[];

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

  constexpr size_t size() const { return End - Begin; }
  constexpr bool contains(Address Where, size_t Size = 1) const {
    return Where >= Begin && Where < End && Size <= End - Where;
  }
  constexpr bool overlaps(Extent Other) const { return Begin < Other.End && Other.Begin < End; }
};

constexpr size_t KiB = 1024, MiB = KiB * KiB, GiB = KiB * MiB, TiB = KiB * GiB;
constexpr size_t PageSize = 4 * KiB;

namespace layout {

constexpr Extent Heap{4 * GiB, TiB};
constexpr Extent Stack{TiB + GiB, TiB + 5 * GiB};
constexpr Extent Hidden{Stack.End, Stack.End + 64 * KiB};
constexpr Address End = TiB + 6 * GiB;

constexpr Extent TaskStack{16 * TiB, 16 * TiB + 64 * MiB};
constexpr Extent PrivateHeap{TaskStack.End, TaskStack.End + GiB};
constexpr Extent TaskMemory{TaskStack.Begin, PrivateHeap.End};

/// What heads log for their tails. Local slaves share it, and each writes only to
/// slots of its own.
constexpr size_t LogSlotSize = 64 * MiB;
constexpr size_t LogSlotsPerSlave = 64;
constexpr Extent Logs{24 * TiB, 28 * TiB};

/// A local slave sees the master's present memory this far up, read-only.
constexpr Address LiveOffset = 32 * TiB;
/// Half a page is added so that a byte and its shadow fall in different cache sets.
/// AMD's first-level cache cannot hold two lines whose low 28 bits agree.
constexpr Address ShadowOffset = 64 * TiB + PageSize / 2;

inline Extent code() { return {addressOf(specc_text_begin), addressOf(specc_text_end)}; }
inline Extent constants() {
  return {addressOf(specc_constants_begin), addressOf(specc_constants_end)};
}
inline Extent variables() { return {addressOf(specc_data_begin), addressOf(specc_data_end)}; }

/// All that a task may read or write of the master's memory.
inline std::array<Extent, 3> shared() {
  return {variables(), Heap, Extent{Stack.Begin, Hidden.End}};
}

} // namespace layout
} // namespace specc

#endif
