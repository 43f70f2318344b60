#include "platform/OwnHeap.h"

#include "platform/System.h"

#include <cstdlib>
#include <cstring>
#include <memory_resource>
#include <new>
#include <sys/mman.h>
#include <tuple>

namespace specc {
namespace {

class Pages final : public std::pmr::memory_resource {
  void *do_allocate(size_t Size, size_t Alignment) override {
    // A pool wants its chunks aligned to the size of their blocks, which no caller needs.
    std::ignore = Alignment;
    void *Memory = reserve(Size);
    if (!Memory)
      std::abort();
    return Memory;
  }
  void do_deallocate(void *Memory, size_t Size, size_t) override { munmap(Memory, Size); }
  bool do_is_equal(const memory_resource &Other) const noexcept override { return this == &Other; }
};

std::pmr::memory_resource *Pool;

/// Lies just before each block, since `delete` is not always told the size.
struct Header {
  size_t Size;
  size_t Alignment;
};

void *allocate(size_t Size, size_t Alignment) {
  if (!Pool)
    return std::aligned_alloc(Alignment, alignUp(Size, Alignment));
  char *Block = static_cast<char *>(Pool->allocate(Size + Alignment, Alignment)) + Alignment;
  new (Block - sizeof(Header)) Header{Size + Alignment, Alignment};
  return Block;
}

void release(void *Block) {
  if (!Pool || !Block)
    return std::free(Block);
  Header Found = static_cast<Header *>(Block)[-1];
  Pool->deallocate(static_cast<char *>(Block) - Found.Alignment, Found.Size, Found.Alignment);
}

// What the C library calls in a clone. It may free a block from before the clone was made.
void *ownMalloc(size_t Size) { return allocate(Size, sizeof(Header)); }
void *ownCalloc(size_t Count, size_t Size) {
  return std::memset(ownMalloc(Count * Size), 0, Count * Size);
}

void ownFree(void *Block) {
  if (layout::OwnHeap.contains(addressOf(Block)))
    release(Block);
}

void *ownRealloc(void *Old, size_t Size) {
  if (Old && !layout::OwnHeap.contains(addressOf(Old)))
    return nullptr;
  void *New = ownMalloc(Size);
  if (Old)
    std::memcpy(New, Old, std::min(Size, static_cast<Header *>(Old)[-1].Size - sizeof(Header)));
  ownFree(Old);
  return New;
}

} // namespace

Address ownAllocatorFunction(std::string_view Name) {
  return Name == "malloc"    ? Address(ownMalloc)
         : Name == "calloc"  ? Address(ownCalloc)
         : Name == "realloc" ? Address(ownRealloc)
         : Name == "free"    ? Address(ownFree)
                             : 0;
}

void useOwnHeap() {
  static Pages Source;
  static std::pmr::unsynchronized_pool_resource Blocks({0, 4 * MiB}, &Source);
  Pool = &Blocks;
}

} // namespace specc

// The other forms of both operators call these.
void *operator new(size_t Size) { return specc::allocate(Size, sizeof(specc::Header)); }
void *operator new(size_t Size, std::align_val_t Alignment) {
  return specc::allocate(Size, std::max(size_t(Alignment), sizeof(specc::Header)));
}
void operator delete(void *Block) noexcept { specc::release(Block); }
void operator delete(void *Block, std::align_val_t) noexcept { specc::release(Block); }
