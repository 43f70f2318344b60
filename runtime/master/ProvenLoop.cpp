#include "master/ProvenLoop.h"

#include "platform/Image.h"

#include <algorithm>
#include <string_view>

namespace specc {
namespace {

constexpr unsigned MostFailedProofs = 3;

/// Untracked code would find the slave's own bytes there.
bool reachesLibrary(const AccessSet &Touched) {
  Extent Bounds = Touched.hull().bounds();
  return image().Bound.overlaps(Bounds) ||
         std::ranges::any_of(image().Constants.gapsIn(Bounds),
                             [](Extent Part) { return image().Foreign.overlaps(Part); });
}

} // namespace

ProvenLoop::ProvenLoop(Cluster &Slaves, Streams &Files, ProgramState &State, LoopBody &Whole,
                       LoopHistory &Known, const RegionRequest &Asked)
    : Gate(Slaves, Files, State, Asked.Block), Slaves(Slaves), State(State), Whole(Whole),
      Loop(specc_program_v1.blocks[Asked.Block]), Known(Known), Asked(Asked) {
  withholdAll();
}

/// What chunks add to counters would not show as a sum, and slaves have no shared mappings.
bool ProvenLoop::isCandidate(Cluster &Slaves, const specc_block &Loop, const LoopHistory &Known) {
  return Slaves.takesUntrackedTasks() && Loop.in_place &&
         Known.Learnt.FailedProofs < MostFailedProofs && specc_program_v1.verifies == 0 &&
         std::string_view(Loop.accesses).find('+') == std::string_view::npos &&
         Slaves.Space.sharedMappings().empty() && Slaves.Space.inherited() == Slaves.Space.areas();
}

bool ProvenLoop::isCheapToInspect(char *Frame) const {
  constexpr Seconds Sample = 20e-3;
  uint64_t Count = std::clamp<uint64_t>(uint64_t(Sample / Known.PerIteration), 2, *Asked.Remaining);
  Seconds Start = now();
  sweep([](auto, auto) { return 0U; }, Loop, Frame, Count, 2, State);
  double Share = (now() - Start) / (double(Count) * Known.PerIteration);
  return isWorthInspecting(Share, Slaves.Schedule.slaveCount());
}

std::optional<RegionResult> ProvenLoop::run(char *Frame, Chaos &Mischief, Accounts &Books) {
  if (Asked.Terms.MasterComputes || Asked.Remaining < 2U || !isCandidate(Slaves, Loop, Known))
    return std::nullopt;
  uint64_t Iterations = *Asked.Remaining;
  std::optional<RegionResult> Result;
  auto RunOnSlaves = [&](std::span<SweepChunk> Independent, std::span<const AccessSet> Touched) {
    if (std::ranges::any_of(Touched, reachesLibrary))
      return 0U;
    Chunks = Independent;
    for (const SweepChunk &Each : Chunks)
      Ends.push_back((Ends.empty() ? 0 : Ends.back()) + Each.Count);
    Asked.Remaining = Ends.back();
    Asked.ProvenEnds = Ends;
    Result =
        LoopRegion({*this, Slaves, *this, Slaves.Schedule, Mischief, Books}, Loop, Known, Asked)
            .run();
    return Committed;
  };
  if (Asked.Forced || isCheapToInspect(Frame))
    sweep(RunOnSlaves, Loop, Frame, Iterations,
          provenTasks(Iterations, Known.PerIteration, Slaves.Schedule.slaveCount()), State);
  bool Failed = !Result || Result->Outcome.GivenBack != 0 || 2 * Ends.back() < Iterations;
  Known.Learnt.FailedProofs = Failed ? Known.Learnt.FailedProofs + 1 : 0;
  return Result;
}

void ProvenLoop::addInputs(TaskRequest &Request, IterationRange &Subject, const IterationRange *,
                           uint64_t) {
  const char *Frame = Chunks[std::ranges::upper_bound(Ends, Subject.First) - Ends.begin()].Frame;
  Request.Stack.assign(Frame, Frame + Loop.frame_size);
  Request.Stack.resize(alignUp(Loop.frame_size, LineSize));
  Request.Frame = layout::TaskStack.End - Request.Stack.size();
}

void ProvenLoop::commit(const TaskResult &Result, Extent Arena) {
  Gate::commit(Result, Arena);
  std::ranges::copy_n(Result.Log.begin(), Loop.frame_size, Chunks[Committed++].Frame);
}

} // namespace specc
