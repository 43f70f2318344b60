#include "platform/Arenas.h"

#include "platform/Chunk.h"

#include <cstdlib>
#include <utility>

namespace specc {

namespace {

size_t sizeOf(Address Block) { return chunk::headerOf(Block) & ~chunk::FlagBits; }

} // namespace

Extent allocateArena(size_t Size) {
  // glibc gives a large block a mapping of its own, which cannot be cut up. So a run of smaller
  // ones, which soon come one after the other from the heap's top, is joined into one.
  constexpr size_t Piece = 120 * KiB;
  std::vector<Address> Passed;
  Extent Run;
  while (Run.size() < Size) {
    Address Block = addressOf(std::malloc(std::min(Size, Piece)));
    if (Block != 0 && Block == Run.End) {
      Run.End += sizeOf(Block);
      chunk::headerOf(Run.Begin) += sizeOf(Block);
      continue;
    }
    Passed.push_back(std::exchange(Run, {}).Begin);
    if (Block == 0 || (chunk::headerOf(Block) & chunk::Mapped) != 0) {
      Passed.push_back(Block);
      break;
    }
    Run = {Block, Block + sizeOf(Block)};
  }
  for (Address Block : Passed)
    std::free(pointerTo(Block));
  return Run;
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
