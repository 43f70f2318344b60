// Lends tasks blocks of the heap to allocate from. The blocks that outlive a task
// become ordinary blocks of glibc's malloc, which the program frees as any other.
#ifndef SPECC_RUNTIME_PLATFORM_ARENAS_H
#define SPECC_RUNTIME_PLATFORM_ARENAS_H

#include "memory/Patch.h"

#include <span>
#include <vector>

namespace specc {

/// Only for glibc's allocator. Empty on failure.
Extent allocateArena(size_t Size);
void releaseArena(Extent Arena);

/// Cuts the arena up and frees all but the survivors, which are in address order.
/// Returns the survivors' new headers.
std::vector<Patch> adoptSurvivors(Extent Arena, std::span<const Extent> Survivors);

} // namespace specc

#endif
