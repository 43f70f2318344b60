// A task's allocator, over an arena that the master lent it. Blocks are laid out
// as glibc lays out chunks, so the master can hand survivors to glibc.
#ifndef SPECC_RUNTIME_SLAVE_TASKHEAP_H
#define SPECC_RUNTIME_SLAVE_TASKHEAP_H

#include "memory/Layout.h"

#include <unordered_map>
#include <vector>

namespace specc {

class TaskHeap {
public:
  void begin(Extent NewArena);

  /// Zero if the arena is exhausted.
  Address allocate(size_t Size);
  /// The alignment is a power of two.
  Address allocateAligned(size_t Size, size_t Alignment);
  /// False if the block is not one of the task's live ones.
  bool release(Address Block);
  /// Zero if the block is not one of the task's live ones.
  size_t usableSize(Address Block) const;

  Extent arena() const { return Arena; }
  /// The usable bytes of the live blocks, in address order.
  std::vector<Extent> survivors() const;

private:
  struct Chunk {
    Address Begin;
    size_t Size;
    bool Live;
  };

  /// Adds a chunk after the last, and a dead one between them if it needs that to be aligned.
  Address append(size_t Size, size_t Alignment);
  /// The live chunk that begins at `Block`, or the number of chunks.
  size_t find(Address Block) const;

  Extent Arena;
  /// In address order. Kept outside the arena, where no wild store reaches it.
  std::vector<Chunk> Chunks;
  std::unordered_map<size_t, std::vector<size_t>> FreeBySize;
};

} // namespace specc

#endif
