// Tells local slaves which pages commits have changed, through memory that they share with the
// master. A slave that misses a change only fails at the gate, so pages may share an entry.
#ifndef SPECC_RUNTIME_MEMORY_COMMITCLOCK_H
#define SPECC_RUNTIME_MEMORY_COMMITCLOCK_H

#include "memory/Layout.h"

#include <atomic>

namespace specc {

/// The number of the last commit that wrote to the page.
inline std::atomic<uint32_t> &lastCommitTo(Address Where) {
  constexpr size_t Entries = layout::Commits.size() / sizeof(uint32_t);
  return pointerTo<std::atomic<uint32_t>>(layout::Commits.Begin)[Where / PageSize % Entries];
}

} // namespace specc

#endif
