// In the program's process, the runtime allocates apart from the program. The
// program's blocks then lie as they do in its sequential build, and one that reads
// fresh memory without setting it finds the zeros that it is used to.
#ifndef SPECC_RUNTIME_PLATFORM_OWNHEAP_H
#define SPECC_RUNTIME_PLATFORM_OWNHEAP_H

#include "memory/Layout.h"

#include <string_view>

namespace specc {

/// Must precede the first `new`. Other processes simply use `malloc`.
void useOwnHeap();

/// The counterpart of one of `malloc`, `calloc`, `realloc` and `free`, or 0.
Address ownAllocatorFunction(std::string_view Name);

} // namespace specc

#endif
