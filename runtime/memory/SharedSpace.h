// The master's side of the one address space.
//
// Memory starts out private, so a program that never goes parallel pays
// nothing. Before tasks run, it is moved into one sparse memory file, at file
// offsets equal to its addresses. The file has no name that others could open.
#ifndef SPECC_RUNTIME_MEMORY_SHAREDSPACE_H
#define SPECC_RUNTIME_MEMORY_SHAREDSPACE_H

#include "memory/Layout.h"

namespace specc {

class SharedSpace {
public:
  /// Moves the heap to its place. Must precede the first `malloc`.
  static bool placeHeap();
  /// Maps the stack that the program will run on. Empty on failure.
  Extent placeStack();

  /// The memory file, made on first use. Negative on failure.
  int file();

  /// Brings all of the program's memory into the file.
  bool share();
  /// What the next `share` would have to go through.
  size_t unsharedBytes() const;
  void releaseLogs() const;
  /// Gives the process memory of its own again, as `fork` requires.
  void unshare();

  bool contains(Address Where, size_t Size) const;
  bool holdsStackAddress(Address Where) const { return Stack.contains(Where); }

private:
  bool moveToFile(Extent Range, Address FirstUsed) const;
  std::array<Extent, 3> sharedRanges() const;

  int File = -1;
  Extent Stack;
  bool FixedPartsShared = false;
  Address HeapEnd = layout::Heap.Begin;
};

} // namespace specc

#endif
