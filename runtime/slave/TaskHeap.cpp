#include "slave/TaskHeap.h"

#include "platform/Chunk.h"

#include <bit>

namespace specc {
namespace {

/// Large sizes are rounded up by at most an eighth, so that freed blocks fit
/// later requests.
size_t sizeClassOf(size_t Request) {
  size_t Size = chunk::sizeFor(Request);
  return Size <= 256 ? Size : alignUp(Size, std::bit_floor(Size) / 8);
}

} // namespace

void TaskHeap::begin(Extent NewArena) {
  Arena = NewArena;
  Chunks.clear();
  FreeBySize.clear();
}

Address TaskHeap::allocate(size_t Request) {
  if (Request > Arena.size())
    return 0;
  size_t Size = sizeClassOf(Request);
  if (std::vector<size_t> &Free = FreeBySize[Size]; !Free.empty()) {
    Chunk &Reused = Chunks[Free.back()];
    Free.pop_back();
    Reused.Live = true;
    return Reused.Begin;
  }
  return append(Size, chunk::Alignment);
}

Address TaskHeap::allocateAligned(size_t Request, size_t Alignment) {
  if (Request > Arena.size() || Alignment > Arena.size())
    return 0;
  size_t Size = sizeClassOf(Request);
  const std::vector<size_t> &Free = FreeBySize[Size];
  return !Free.empty() && Chunks[Free.back()].Begin % Alignment == 0 ? allocate(Request)
                                                                     : append(Size, Alignment);
}

Address TaskHeap::append(size_t Size, size_t Alignment) {
  Address Top = Chunks.empty() ? Arena.Begin : Chunks.back().Begin + Chunks.back().Size;
  Address Begin = Top % Alignment == 0 ? Top : alignUp(Top + chunk::Smallest, Alignment);
  // What is left must still make a chunk.
  if (Begin + Size + chunk::Smallest > Arena.End)
    return 0;
  if (Begin != Top)
    Chunks.push_back({Top, Begin - Top, false});
  Chunks.push_back({Begin, Size, true});
  return Begin;
}

size_t TaskHeap::find(Address Block) const {
  auto Found = std::ranges::lower_bound(Chunks, Block, {}, &Chunk::Begin);
  bool IsLive = Found != Chunks.end() && Found->Begin == Block && Found->Live;
  return IsLive ? Found - Chunks.begin() : Chunks.size();
}

bool TaskHeap::release(Address Block) {
  size_t Index = find(Block);
  if (Index == Chunks.size())
    return false;
  if (Index + 1 == Chunks.size()) {
    Chunks.pop_back();
  } else {
    Chunks[Index].Live = false;
    FreeBySize[Chunks[Index].Size].push_back(Index);
  }
  return true;
}

size_t TaskHeap::usableSize(Address Block) const {
  size_t Index = find(Block);
  return Index == Chunks.size() ? 0 : Chunks[Index].Size - chunk::HeaderSize;
}

std::vector<Extent> TaskHeap::survivors() const {
  std::vector<Extent> Live;
  for (const Chunk &Entry : Chunks)
    if (Entry.Live)
      Live.push_back({Entry.Begin, Entry.Begin + Entry.Size - chunk::HeaderSize});
  return Live;
}

} // namespace specc
