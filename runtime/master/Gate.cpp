#include "master/Gate.h"

#include "master/Arenas.h"

#include <algorithm>

namespace specc {

std::vector<Patch> Gate::staleReads(std::span<const Patch> Reads) const {
  constexpr size_t Enough = 8;
  std::vector<Patch> Stale;
  for (const Patch &Read : Reads) {
    // `canCommit` refuses a read of memory that the master does not have.
    ByteMask Changed = Space.contains(Read.Line, LineSize) ? Read.differences() : 0;
    if (Changed != 0)
      Stale.emplace_back(Read).Mask = Changed;
    if (Stale.size() == Enough)
      break;
  }
  return Stale;
}

bool Gate::canCommit(const TaskResult &Result) const {
  auto Exists = [&](const Patch &Each) { return Space.contains(Each.Line, LineSize); };
  return Result.How == Outcome::Done && std::ranges::all_of(Result.Reads, Exists) &&
         std::ranges::all_of(Result.Writes, Exists) &&
         std::ranges::all_of(
             Result.Sums, [&](const Sum &Each) { return Space.contains(Each.Where, Each.Size); }) &&
         Files.canReplay(Result.Effects);
}

void Gate::commit(const TaskResult &Result, Extent Arena) {
  for (const Patch &Write : Result.Writes)
    Write.apply();
  Slaves.publish(Result.Writes);
  for (const Sum &Addition : Result.Sums) {
    Addition.apply();
    Patch Total = Patch::of(Addition.Where, pointerTo(Addition.Where), Addition.Size);
    Slaves.publish({&Total, 1});
  }
  Slaves.publish(adoptSurvivors(Arena, Result.Allocations));
  Streams::replay(Result.Effects);
  State.raise(Result.FloatFlags);
}

} // namespace specc
