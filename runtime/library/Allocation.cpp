// malloc and its kin. A task allocates from its arena or its private heap, and
// leaves the freeing of older blocks to the master.
#include "platform/Chunk.h"
#include "slave/Access.h"

#include <bit>
#include <cstring>

using namespace specc;

namespace {

char *carve(TaskHeap &Heap, size_t Size, size_t Alignment = chunk::Alignment) {
  if (!std::has_single_bit(Alignment) || Alignment > PageSize)
    leaveToMaster("allocates with an unusual alignment");
  if (Address Block = Alignment <= chunk::Alignment ? Heap.allocate(Size)
                                                    : Heap.allocateAligned(Size, Alignment))
    return pointerTo(Block);
  if (&Heap == &CurrentTask->PrivateHeap)
    leaveToMaster("allocates more than 1 GiB");
  if (!CurrentTask->Region.UsesGlibcMalloc)
    leaveToMaster("allocates a block that may outlive it, from another allocator than glibc's");
  endTask(Outcome::NeedsArena, "allocates more than an arena holds", Size);
}

/// Returns the pages of a new block that are now blank.
Extent own(const TaskHeap &Heap, char *Block, size_t Size) {
  return &Heap == &CurrentTask->Heap
             ? CurrentTask->Memory.own({addressOf(Block), addressOf(Block) + Size})
             : Extent();
}

char *allocate(TaskHeap &Heap, size_t Size, size_t Alignment = chunk::Alignment) {
  char *Block = carve(Heap, Size, Alignment);
  own(Heap, Block, Size);
  return Block;
}

void release(void *Pointer) {
  Address Block = addressOf(Pointer);
  if (Block == 0 || CurrentTask->PrivateHeap.release(Block) || CurrentTask->Heap.release(Block))
    return;
  if (layout::Reserved.contains(Block) || CurrentTask->Heap.arena().contains(Block))
    leaveToMaster("frees what it did not get from malloc");
  logEffect({EffectKind::Free, Block, 0});
}

size_t usableSize(Address Block) {
  for (const TaskHeap *Heap : {&CurrentTask->PrivateHeap, &CurrentTask->Heap})
    if (size_t Size = Heap->usableSize(Block))
      return Size;
  if (layout::Reserved.contains(Block) || CurrentTask->HeadArena.contains(Block) ||
      !CurrentTask->Region.UsesGlibcMalloc)
    leaveToMaster("resizes a block whose size only the allocator knows");
  willRead(&chunk::headerOf(Block), chunk::HeaderSize);
  size_t Header = chunk::headerOf(Block);
  return (Header & ~chunk::FlagBits) - chunk::HeaderSize * ((Header & chunk::Mapped) != 0 ? 2 : 1);
}

size_t sizeOfArray(size_t Count, size_t Size) {
  if (__builtin_mul_overflow(Count, Size, &Size))
    leaveToMaster("allocates more than there is");
  return Size;
}

void *allocateZeroed(TaskHeap &Heap, size_t Size) {
  char *Block = carve(Heap, Size);
  ExtentSet Blank;
  Blank.add(own(Heap, Block, Size));
  willWrite(Block, Size);
  for (Extent Part : Blank.gapsIn({addressOf(Block), addressOf(Block) + Size}))
    std::memset(pointerTo(Part.Begin), 0, Part.size());
  return Block;
}

void *resize(TaskHeap &Heap, void *Old, size_t Size) {
  if (!Old)
    return allocate(Heap, Size);
  if (Size == 0) {
    release(Old);
    return nullptr;
  }
  size_t OldSize = usableSize(addressOf(Old));
  bool StaysInItsHeap =
      layout::PrivateHeap.contains(addressOf(Old)) == (&Heap == &CurrentTask->PrivateHeap);
  if (StaysInItsHeap && Size <= OldSize && Size > OldSize / 2)
    return Old;
  // Room to spare, since a block that grows is likely to grow again.
  char *New = allocate(Heap, Size > OldSize ? std::max(Size, OldSize + OldSize / 4) : Size);
  willRead(Old, std::min(Size, OldSize));
  willWrite(New, std::min(Size, OldSize));
  std::memcpy(New, Old, std::min(Size, OldSize));
  release(Old);
  return New;
}

char *duplicate(TaskHeap &Heap, const char *Text, size_t Limit) {
  size_t Length = readString(Text, Limit);
  char *Copy = allocate(Heap, Length + 1);
  writeString(Copy, {Text, Length});
  return Copy;
}

} // namespace

#define SPECC_ALLOCATORS(Prefix, Heap)                                                             \
  extern "C" void *Prefix##malloc(size_t Size) { return allocate(CurrentTask->Heap, Size); }       \
  extern "C" void *Prefix##calloc(size_t Count, size_t Size) {                                     \
    return allocateZeroed(CurrentTask->Heap, sizeOfArray(Count, Size));                            \
  }                                                                                                \
  extern "C" void *Prefix##realloc(void *Old, size_t Size) {                                       \
    return resize(CurrentTask->Heap, Old, Size);                                                   \
  }                                                                                                \
  extern "C" void *Prefix##reallocarray(void *Old, size_t Count, size_t Size) {                    \
    return resize(CurrentTask->Heap, Old, sizeOfArray(Count, Size));                               \
  }                                                                                                \
  extern "C" void *Prefix##aligned_alloc(size_t Alignment, size_t Size) {                          \
    return allocate(CurrentTask->Heap, Size, Alignment);                                           \
  }                                                                                                \
  extern "C" char *Prefix##strdup(const char *Text) {                                              \
    return duplicate(CurrentTask->Heap, Text, SIZE_MAX);                                           \
  }                                                                                                \
  extern "C" char *Prefix##strndup(const char *Text, size_t Limit) {                               \
    return duplicate(CurrentTask->Heap, Text, Limit);                                              \
  }

SPECC_ALLOCATORS(specc_task_, Heap)
SPECC_ALLOCATORS(specc_private_, PrivateHeap)

SPECC_STAND_IN(void, free)(void *Block) { release(Block); }
SPECC_STAND_IN(int, posix_memalign)(void **Block, size_t Alignment, size_t Size) {
  assign<void *>(Block,
                 allocate(CurrentTask->Heap, Size, Alignment < sizeof(void *) ? 0 : Alignment));
  return 0;
}
