// In the program's process, the runtime allocates apart from the program. The
// program's blocks then lie as they do in its sequential build, and one that reads
// fresh memory without setting it finds the zeros that it is used to.
#ifndef SPECC_MEMORY_OWNHEAP_H
#define SPECC_MEMORY_OWNHEAP_H

namespace specc {

/// Must precede the first `new`. Other processes simply use `malloc`.
void useOwnHeap();

} // namespace specc

#endif
