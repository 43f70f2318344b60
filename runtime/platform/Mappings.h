// The process's address space, as the kernel lists it, and changes to it.
#ifndef SPECC_RUNTIME_PLATFORM_MAPPINGS_H
#define SPECC_RUNTIME_PLATFORM_MAPPINGS_H

#include "memory/Layout.h"

#include <memory>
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

enum class Access : uint8_t { None, Private, Shared, Code };

/// Zeros, which cost memory only once they are touched.
bool mapMemory(Extent Range, Access How, bool Replaces = true);
bool protect(Extent Range, Access How);
/// And no longer writable.
bool makeExecutable(Extent Range);
/// Its faults then bring in 2 MiB at a time, if the kernel allows.
void preferHugePages(Extent Range);
inline bool guardPageAt(const char *Start) {
  return protect({addressOf(Start), addressOf(Start) + PageSize}, Access::None);
}
/// They make it zeros again.
bool releasePrivate(Extent Range);
void releaseShared(Extent Range);

struct Unmap {
  size_t Size;
  void operator()(char *Pages) const;
};
using ScratchPages = std::unique_ptr<char, Unmap>;
/// Among the program's mappings, where slaves see it. Null on failure.
ScratchPages mapScratch(size_t Size);

/// Gives the pages of one mapping an address among the runtime's own. Null on failure.
ScratchPages moveAside(Extent Range);

/// Shared with the copies that the process goes on to make. Null on failure.
void *mapShared(size_t Size);

size_t residentBytes();

} // namespace specc

#endif
