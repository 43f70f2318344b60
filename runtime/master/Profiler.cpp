#include "master/Profiler.h"

#include "inplace/Sweep.h"
#include "master/Runtime.h"
#include "platform/Mappings.h"
#include "platform/Process.h"
#include "platform/Signals.h"
#include "telemetry/Json.h"

#include <algorithm>

namespace specc {
namespace {

constexpr size_t MostSamples = 64;
constexpr size_t MostNativeChunks = 256;
/// A copy costs the program a page fault for each page that it goes on to write.
constexpr Seconds CostOfCopy = 0.4e-3;
constexpr Seconds CostOfCopyPerByte = 0.25e-9;
constexpr double AllowedShare = 0.025;

/// Asks the inspector alone, on a copy of the frame.
Seconds inspect(Runtime &Shared, const Profiler::Position &Loop, ProgramState State) {
  constexpr unsigned Chunks = 8;
  const specc_block &Block = specc_program_v1.blocks[Loop.Block];
  std::vector<char> Frame(Loop.Frame, Loop.Frame + Block.frame_size);
  uint64_t Count = std::clamp<uint64_t>(uint64_t(10e-3 / Loop.PerIteration), Chunks,
                                        std::max<uint64_t>(Loop.Remaining, Chunks));
  Seconds Start = now();
  SweepOutcome Swept = sweep(
      Shared.Workers, Block, [](char *, unsigned long) { return 0; }, Frame.data(), Count, Chunks,
      State);
  return Swept.Iterations == 0 ? -1 : (now() - Start) / double(Swept.Iterations);
}

} // namespace

size_t Profiler::activeSamplers() {
  for (Sample &Each : Samples)
    if (Each.Process > 0 && hasEnded(Each.Process))
      Each.Process = 0;
  return std::ranges::count_if(Samples, [](const Sample &Each) { return Each.Process > 0; });
}

void Profiler::sample(Runtime &Shared, const Position &Loop, ProgramState &State) {
  constexpr uint64_t FewIterations = 16;
  const specc_block &Block = specc_program_v1.blocks[Loop.Block];
  LoopFacts &Facts = Loops[Loop.Block];
  Seconds Expected = double(Loop.Remaining) * Loop.PerIteration;
  if (Block.in_place && !Facts.Inspection && Loop.Remaining >= 4 && Expected > 50e-6)
    Facts.Inspection = inspect(Shared, Loop, State);

  // A loop of a few long iterations would be over before a sampler that waited for the first.
  bool IsFirst = Facts.NextSample == 0;
  bool Early =
      IsFirst && Loop.PerIteration == 0 && Block.innermost == 0 && Loop.Remaining <= FewIterations;
  Seconds Elapsed = now() - Shared.Loops.StartedAt;
  if (!Block.tracked || Loop.Remaining < 2 || (Expected < ShortestLocalRegion && !Early) ||
      Elapsed < Facts.NextSample || Samples.size() == MostSamples)
    return;
  Seconds Cost = CostOfCopy + CostOfCopyPerByte * double(residentBytes());
  // A loop's first sample comes before any other loop's second.
  if (Spent * (IsFirst ? 0.5 : 1.5) + Cost > 2e-3 + AllowedShare * (Elapsed + Expected) ||
      activeSamplers() >= (IsFirst             ? 4
                           : Facts.Samples < 3 ? 2
                                               : 1))
    return;
  void *Log = mapShared(sizeof(SamplerLog));
  if (!Log)
    return;
  Spent += Cost;
  ++Facts.Samples;
  Facts.NextSample = 2 * Elapsed + 0.1;

  BlockedSignals Quiet = BlockedSignals::all();
  Samples.push_back(
      {Loop.Block, Loop.Level, Elapsed, forkUnseen(), static_cast<SamplerLog *>(Log)});
  if (Samples.back().Process != 0)
    return;
  sampleDependences(Shared, Loop.Block, Loop.Frame, Early ? 1 : Loop.PerIteration,
                    std::clamp(Elapsed / 5, 30e-3, 0.25), State, *Samples.back().Log);
}

size_t Profiler::enter(unsigned Block, uint64_t Trips) {
  LoopFacts &Facts = Loops[Block];
  Facts.Weight = 1 + std::exchange(Facts.SkippedTrips, 0) / std::max<uint64_t>(Trips, 1);
  Facts.Entries += Facts.Weight;
  return Tree.enter(Block, CallTree::WholeBlock, Facts.Weight);
}

void Profiler::skipEntries(unsigned Block, uint64_t Trips) {
  constexpr uint64_t MostSkipped = 46;
  constexpr uint64_t EntriesPerSkip = 12;
  LoopFacts &Facts = Loops[Block];
  if (specc_program_v1.blocks[Block].compares_trips != 0 || specc_countdown[Block] != 0)
    return;
  Facts.SkippedTrips = std::min(Facts.Entries / EntriesPerSkip, MostSkipped) *
                       std::clamp<uint64_t>(Trips, 1, uint64_t(1) << 40);
  specc_countdown[Block] = long(Facts.SkippedTrips);
}

void Profiler::note(size_t Level, Chunk Ran) {
  Tree.note(Level, Ran);
  for (Sample &Each : Samples)
    if (Each.Level == Level && Each.Native.size() < MostNativeChunks)
      Each.Native.push_back(Ran);
}

void Profiler::leave(size_t Level) {
  Tree.leave(Level);
  for (Sample &Each : Samples)
    Each.Level = Each.Level >= Level ? 0 : Each.Level;
}

int Profiler::runSequence(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State) {
  const specc_block &Sequence = specc_program_v1.blocks[Block];
  size_t Level = enter(Block, 1);
  double Weight = weightOf(Block);
  unsigned Stage = 0;
  while (Stage < Sequence.stage_count) {
    Tree.enter(Block, int(Stage));
    Seconds Start = now();
    unsigned Next = State.run(Sequence.native, Frame, Stage);
    Tree.note(Level, {Stage, now() - Start});
    if (Shared.SequenceRecords[Block].Depth == 1)
      Shared.Books.Blocks[Block].Stages[Stage].Wall += (now() - Start) * Weight;
    Stage = Next;
  }
  leave(Level);
  return int(Stage);
}

Seconds Profiler::inspectionTime(unsigned Block) const {
  auto Found = Loops.find(Block);
  return Found == Loops.end() ? -1 : Found->second.Inspection.value_or(-1);
}

std::string Profiler::samplesAsJson() {
  activeSamplers();
  JsonList All;
  for (const Sample &Each : Samples) {
    if (Each.Process > 0)
      killChild(Each.Process);
    All.add("\n" + JsonList()
                       .set("block", Each.Block)
                       .set("start", Each.Start)
                       .set("native", chunksAsJson(Each.Native))
                       .set("log", '[' + std::string(Each.Log->Text.data(), Each.Log->Length) + ']')
                       .object());
  }
  return All.array();
}

} // namespace specc
