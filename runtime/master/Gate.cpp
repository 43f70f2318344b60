#include "master/Gate.h"

#include "platform/Arenas.h"
#include "platform/Buffering.h"
#include "platform/Image.h"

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

/// Whether it frees a block, or else whether it uses a stream.
bool hasEffect(const TaskResult &Result, bool Frees) {
  bool Found = false;
  forEachEffect(Result.Effects, [&](const Effect &Entry, std::span<const char>) {
    Found |= (Entry.Kind == EffectKind::Free) == Frees;
  });
  return Found;
}

bool usesStreams(const TaskResult &Result) { return hasEffect(Result, false); }

/// Translated code may use a stream as memory, whose changes would overtake the task's output.
bool looksInsideStream(const TaskResult &Result) {
  ExtentSet Files;
  for (const FILE *Each : openStreams())
    Files.add({addressOf(Each), addressOf(Each + 1)});
  bool Found = false;
  for (const Patch &Read : Result.Reads)
    if (Files.overlaps({Read.Line, Read.Line + LineSize}))
      forEachRun(Read, [&](const void *Where, size_t Size) {
        Found |= Files.overlaps({addressOf(Where), addressOf(Where) + Size});
      });
  return Found;
}

/// False if the result depends on how the two parts of a task would have taken turns. The compiler
/// keeps their memory and output apart. But almost any call may set `errno`, and reading may flush
/// `stdout`.
bool canJoin(const TaskResult &Head, const TaskResult &Tail) {
  std::optional<int> Code = errnoLeftBy(Tail);
  return (!Code || errnoLeftBy(Head).value_or(*Code) == *Code) &&
         !(usesStreams(Tail) && usesStreams(Head));
}

} // namespace

std::vector<Patch> Gate::staleReads(std::span<const Patch> Reads) {
  constexpr size_t Enough = 128;
  std::vector<Patch> Stale;
  for (const Patch &Read : Reads) {
    // `obstacleTo` refuses a read of memory that the master does not have.
    ByteMask Changed = Space.contains(Read.Line, Read.size()) ? Read.differences() : 0;
    if (Changed != 0)
      Stale.emplace_back(Read).Mask = Changed;
    if (Stale.size() == Enough)
      break;
  }
  return Stale;
}

const char *Gate::obstacleTo(const TaskResult &Result, const TaskResult *Head) {
  Audit.check(Result);
  if (Head)
    Audit.checkSplit(*Head, Result);
  auto Exists = [&](const Patch &Each) { return Space.contains(Each.Line, Each.size()); };
  auto TakesWrite = [&](const Patch &Each) { return Space.canWrite(Each.Line, LineSize); };
  auto TakesSum = [&](const Sum &Each) { return Space.canWrite(Each.Where, Each.Size); };
  auto TakesRange = [&](const Items &Each) { return Space.canWrite(Each.First, Each.Size); };
  if (!std::ranges::all_of(Result.Reads, Exists) ||
      !std::ranges::all_of(Result.Teamwork.Memory.Places, TakesRange) ||
      !std::ranges::all_of(Result.Writes, TakesWrite) ||
      !std::ranges::all_of(Result.Sums, TakesSum) || !Files.canReplay(Result.Effects) ||
      (image().EditsStreams && looksInsideStream(Result)))
    return "uses a stream or memory that slaves cannot";
  return Head && !canJoin(*Head, Result) ? EntangledTail : nullptr;
}

Extent Gate::lendArena(size_t Size) {
  Space.noteChange();
  return image().UsesGlibcMalloc ? allocateArena(Size) : Extent();
}

void Gate::takeBack(Extent Arena) {
  releaseArena(Arena);
  Space.noteChange();
}

bool Gate::usesLibrary(const TaskResult &Result) {
  return errnoLeftBy(Result) || usesStreams(Result);
}

void Gate::commit(const TaskResult &Result, Extent Arena) {
  // What a task has marked and unmarked again need not be fetched by slaves. Comparing memory that
  // was only written would cost a second page fault.
  bool MayRestore = Result.Reads.size() >= Result.Writes.size();
  std::vector<Patch> Changed;
  if (MayRestore)
    std::ranges::copy_if(Result.Writes, std::back_inserter(Changed), &Patch::differences);
  std::span<const Patch> Writes = MayRestore ? Changed : Result.Writes;
  for (const Patch &Write : Writes)
    Write.apply();
  Result.Teamwork.Memory.store();
  if (Scratch)
    Slaves.publish(Scratch->pass(Writes, Result.Reads));
  else if (Publishes)
    Slaves.publish(Writes);
  for (const Sum &Addition : Result.Sums) {
    Addition.apply();
    Patch Total = Patch::of(Addition.Where, pointerTo(Addition.Where), Addition.Size);
    Slaves.publish({&Total, 1});
  }
  for (const Parcel &Each : Result.Parcels)
    Slaves.publishPages(Each.Range);
  Slaves.publish(adoptSurvivors(Arena, Result.Allocations));
  Files.replay(Result.Effects);
  State.raise(Result.FloatFlags);
  if (Arena.size() != 0 || hasEffect(Result, true))
    Space.noteChange();
}

} // namespace specc
