// The unit in which reads, writes and predictions travel.
#ifndef SPECC_RUNTIME_MEMORY_PATCH_H
#define SPECC_RUNTIME_MEMORY_PATCH_H

#include "memory/Digest.h"
#include "memory/Layout.h"

#include "specc/abi.h"
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <emmintrin.h>

namespace specc {

constexpr size_t LineSize = 64;
using LineBytes = std::array<char, LineSize>;
/// A read of so many aligned bytes may be recorded as their digest.
constexpr size_t DigestedSize = 16 * KiB;
/// One bit for each byte of a line.
using ByteMask = uint64_t;

constexpr ByteMask maskOf(size_t Offset, size_t Size) {
  return (Size >= LineSize ? ~ByteMask(0) : (ByteMask(1) << Size) - 1) << Offset;
}

template <typename Visitor> void forEachLine(Address Where, size_t Size, Visitor Visit) {
  for (size_t Part = 0; Size != 0; Where += Part, Size -= Part) {
    Part = std::min(Size, LineSize - Where % LineSize);
    Visit(alignDown(Where, LineSize), maskOf(Where % LineSize, Part));
  }
}

/// Some bytes of one aligned line of memory.
struct Patch {
  Address Line = 0;
  ByteMask Mask = 0;
  uint64_t Site : 55 = 0; ///< The access that the statistics blame for it.
  /// Not 0: the bytes are stamps of this size. A task has only found that none lies in the
  /// `specc_interval` that stands in place of their values.
  uint64_t StampSize : 8 = 0;
  /// It stands for the `DigestedSize` bytes from its line on, and holds their digest.
  uint64_t IsDigest : 1 = 0;
  LineBytes Bytes{};

  static Patch digesting(Address Block, unsigned Site) {
    Patch Result{Block, ~ByteMask(0), Site, 0, 1};
    Digest Contents = digestOf({pointerTo(Block), DigestedSize});
    std::memcpy(Result.Bytes.data(), &Contents, sizeof Contents);
    return Result;
  }
  size_t size() const { return IsDigest != 0 ? DigestedSize : LineSize; }

  /// The bytes must not cross a line.
  static Patch of(Address Where, const void *Value, size_t Size) {
    Patch Result;
    Result.Line = alignDown(Where, LineSize);
    Result.Mask = maskOf(Where % LineSize, Size);
    std::memcpy(&Result.Bytes[Where % LineSize], Value, Size);
    return Result;
  }

  bool covers(Address Where) const {
    return Where - Line < LineSize && (Mask >> (Where - Line) & 1) != 0;
  }

  void applyTo(char *Target) const {
    if (Mask == ~ByteMask(0)) {
      std::memcpy(Target, Bytes.data(), LineSize);
      return;
    }
    for (size_t Word = 0; Word < LineSize; Word += 8) {
      unsigned Bits = Mask >> Word & 0xff;
      if (Bits == 0xff) {
        std::memcpy(Target + Word, &Bytes[Word], 8);
        continue;
      }
      for (; Bits != 0; Bits &= Bits - 1)
        Target[Word + __builtin_ctz(Bits)] = Bytes[Word + __builtin_ctz(Bits)];
    }
  }
  void apply() const { applyTo(pointerTo(Line)); }

  /// The stamps that `Other` has inside the interval.
  ByteMask matchesIn(const char *Other) const {
    specc_interval Compared{};
    std::memcpy(&Compared, Bytes.data(), sizeof Compared);
    ByteMask Matches = 0;
    for (ByteMask Left = Mask; Left != 0;) {
      size_t At = alignDown(__builtin_ctzll(Left), StampSize);
      uint64_t Stamp = 0;
      std::memcpy(&Stamp, Other + At, StampSize);
      Matches |= Stamp - Compared.lowest <= Compared.span ? maskOf(At, StampSize) : 0;
      Left &= ~maskOf(At, StampSize);
    }
    return Matches;
  }

  /// The bytes of the patch that `Other` does not hold.
  ByteMask differencesFrom(const char *Other) const {
    if (StampSize != 0)
      return matchesIn(Other);
    ByteMask Same = 0;
    for (size_t At = 0; At < LineSize; At += 16) {
      __m128i Left = _mm_loadu_si128(reinterpret_cast<const __m128i *>(&Bytes[At]));
      __m128i Right = _mm_loadu_si128(reinterpret_cast<const __m128i *>(Other + At));
      Same |= ByteMask(_mm_movemask_epi8(_mm_cmpeq_epi8(Left, Right))) << At;
    }
    return Mask & ~Same;
  }
  ByteMask differences() const {
    if (IsDigest != 0)
      return digesting(Line, 0).Bytes == Bytes ? 0 : Mask;
    return differencesFrom(pointerTo(Line));
  }
};

template <typename Visitor> void forEachRun(const Patch &Line, Visitor Visit) {
  for (ByteMask Left = Line.Mask; Left != 0;) {
    size_t At = std::countr_zero(Left);
    size_t Size = std::countr_one(Left >> At);
    Visit(pointerTo(Line.Line + At), Size);
    Left &= ~maskOf(At, Size);
  }
}

/// What a task added to an integer whose value it never looked at.
struct Sum {
  Address Where = 0;
  uint64_t Size = 0;
  uint64_t Amount = 0;

  void apply() const {
    uint64_t Value = 0;
    std::memcpy(&Value, pointerTo(Where), Size);
    Value += Amount;
    std::memcpy(pointerTo(Where), &Value, Size);
  }
};

} // namespace specc

#endif
