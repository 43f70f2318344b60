// The shape of a block of glibc's malloc: a size word, then the user's bytes.
#ifndef SPECC_RUNTIME_PLATFORM_CHUNK_H
#define SPECC_RUNTIME_PLATFORM_CHUNK_H

#include "memory/Layout.h"

#include <algorithm>

namespace specc::chunk {

constexpr size_t HeaderSize = 8;
constexpr size_t Alignment = 16;
constexpr size_t Smallest = 32;
/// The low bits of the size word.
constexpr size_t FlagBits = 7;
constexpr size_t PreviousInUse = 1;
/// It has a mapping of its own, and so no next chunk whose first word it could use.
constexpr size_t Mapped = 2;

constexpr size_t sizeFor(size_t Request) {
  return std::max(Smallest, alignUp(Request + HeaderSize, Alignment));
}

inline size_t &headerOf(Address Block) { return *pointerTo<size_t>(Block - HeaderSize); }

} // namespace specc::chunk

#endif
