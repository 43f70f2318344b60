#include "master/Arenas.h"

#include "memory/Chunk.h"

#include <cstdlib>

namespace specc {

Extent allocateArena(size_t Size) {
  Address Block = addressOf(std::malloc(Size));
  if (Block == 0)
    return {};
  return {Block, Block + (chunk::headerOf(Block) & ~chunk::FlagBits)};
}

void releaseArena(Extent Arena) { std::free(pointerTo(Arena.Begin)); }

std::vector<Patch> adoptSurvivors(Extent Arena, std::span<const Extent> Survivors) {
  if (Survivors.empty()) {
    releaseArena(Arena);
    return {};
  }
  std::vector<Address> Gaps;
  Address Next = Arena.Begin;
  auto CutAt = [&](Address End) {
    // The first chunk's flags speak of the chunk before the arena.
    size_t Flags =
        Next == Arena.Begin ? chunk::headerOf(Next) & chunk::FlagBits : chunk::PreviousInUse;
    chunk::headerOf(Next) = (End - Next) | Flags;
    Next = End;
  };
  for (Extent Block : Survivors) {
    if (Block.Begin != Next) {
      Gaps.push_back(Next);
      CutAt(Block.Begin);
    }
    CutAt(Block.End + chunk::HeaderSize);
  }
  Gaps.push_back(Next);
  CutAt(Arena.End);
  for (Address Gap : Gaps)
    std::free(pointerTo(Gap));

  std::vector<Patch> Headers;
  Headers.reserve(Survivors.size());
  for (Extent Block : Survivors)
    Headers.push_back(Patch::of(Block.Begin - chunk::HeaderSize, &chunk::headerOf(Block.Begin),
                                chunk::HeaderSize));
  return Headers;
}

} // namespace specc
