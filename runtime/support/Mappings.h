// The process's address space, as the kernel lists it.
#ifndef SPECC_RUNTIME_SUPPORT_MAPPINGS_H
#define SPECC_RUNTIME_SUPPORT_MAPPINGS_H

#include "memory/Layout.h"

#include <vector>

namespace specc {

struct Mapping {
  Extent Range;
  bool Readable = false;
  bool Writable = false;
  bool Shared = false;
  /// The device's two numbers and the inode. Zero for private anonymous memory.
  std::array<uint64_t, 3> File{};
  uint64_t Offset = 0;

  Extent offsets() const { return {Offset, Offset + Range.size()}; }
};

/// In address order. Empty on failure.
std::vector<Mapping> readMappings();

} // namespace specc

#endif
