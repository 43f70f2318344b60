#include "master/Gate.h"

#include "master/Arenas.h"

#include <algorithm>
#include <optional>

namespace specc {
namespace {

std::optional<int> errnoLeftBy(const TaskResult &Result) {
  auto Write = std::ranges::find(Result.Writes, addressOf(&hiddenState().Errno), &Patch::Line);
  if (Write == Result.Writes.end())
    return std::nullopt;
  int Code = 0;
  std::memcpy(&Code, Write->Bytes.data(), sizeof Code);
  return Code;
}

bool usesStreams(const TaskResult &Result) {
  bool Uses = false;
  forEachEffect(Result.Effects, [&](const Effect &Entry, std::span<const char>) {
    Uses |= Entry.Kind != EffectKind::Free;
  });
  return Uses;
}

} // namespace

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

/// The compiler keeps the parts' memory and output apart. But almost any call may set `errno`, and
/// reading may flush `stdout`.
bool Gate::canJoin(const TaskResult &Head, const TaskResult &Tail) {
  std::optional<int> Code = errnoLeftBy(Tail);
  return (!Code || errnoLeftBy(Head).value_or(*Code) == *Code) &&
         !(usesStreams(Tail) && usesStreams(Head));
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
  Files.replay(Result.Effects);
  State.raise(Result.FloatFlags);
}

} // namespace specc
