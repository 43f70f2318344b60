// The master's part in a region in which it computes: it runs the gaps between the tasks, and any
// task that fails or is late. So it never depends on a slave, and a failed guess costs only the
// time of another core.
#include "engine/LoopRegion.h"

#include <algorithm>
#include <utility>

namespace specc {
namespace {

/// Between looks at the slaves.
constexpr Seconds ShortestChunk = 0.1e-3;
constexpr Seconds LongestChunk = 2e-3;

} // namespace

void LoopRegion::runBesideSlaves() {
  while (!Over) {
    Tasks.receiveAll();
    dispatch();
    extend();
    if (gapsIdleSlaves()) {
      dropAll();
      dispatch();
      extend();
    }
    if (Over || Ranges.empty())
      break;
    if (uint64_t Gap = Ranges.front().First - done()) {
      Seconds Chunk = std::clamp(Learnt.Sizer.target() / 4, ShortestChunk, LongestChunk);
      compute(std::min(Gap, 1 + uint64_t(Chunk / Learnt.Speeds.onMaster())));
    } else {
      meetOldest();
    }
    Over = Over || !Body.attend(done());
  }
  if (!Over && !Draining) // What is left is not worth a task, or cannot be predicted.
    Result.Outcome.Leftover = std::min(uncut().value_or(UINT64_MAX), Learnt.Sizer.next({}, 1) + 1);
  Known.PerIteration = Learnt.Speeds.sequential();
}

/// Gaps are cut at the speed of earlier iterations, and the next may take far longer. Tasks can
/// only follow the last one, so it is then better to cut everything anew.
bool LoopRegion::gapsIdleSlaves() const {
  if (Asked.Forced || Over || Draining || Ranges.empty() || !Endings.empty() ||
      Schedule.runningCount() != 0)
    return false;
  uint64_t Gaps = backlog().GapIterations;
  return Learnt.Speeds.isWorthCuttingAgain(Gaps, cutSoFar() - done() - Gaps, Schedule.slaveCount());
}

void LoopRegion::compute(uint64_t Count) {
  Seconds Start = Link.clock();
  LoopBody::OwnRun Ran = Body.compute(Count);
  Seconds Duration = Link.clock() - Start;
  Seconds Work = std::max(Duration - Ran.Stalled, Duration / 10);
  Result.Outcome.Iterations += Ran.Iterations;
  Result.Exit = Ran.Exit;
  Over |= Ran.EndsRegion || Ran.Exit != SPECC_UNFINISHED;
  if (Ran.Exit == SPECC_UNFINISHED)
    Learnt.Speeds.noteOwn(Ran.Iterations, Duration, Work);
  // The iterations have grown too long for that. The next region goes without the master.
  Over |= Asked.Remote && !Asked.Forced &&
          !computesBesideRemoteSlaves(Learnt.Speeds.sequential(), Schedule.slaveCount(), false);
  Books.Events.note(Timeline::Master,
                    {Activity::Committed, Asked.Block, 0, Start, Start + Duration});
  accountBeside(Ran.Iterations, Work);
}

Pace::Backlog LoopRegion::backlog() const {
  Pace::Backlog Ahead{0, cutSoFar() - done(), Ranges.size()};
  for (const IterationRange &Each : Ranges)
    Ahead.GapIterations -= Each.Count;
  size_t Busy = 0;
  Seconds FirstFree = 0;
  for (const auto &[Slave, Queue] : DueAt)
    if (!Queue.empty() && (Busy++ == 0 || Queue.rbegin()->second < FirstFree))
      FirstFree = Queue.rbegin()->second;
  if (Busy >= Schedule.slaveCount())
    Ahead.OfSlave = std::max(FirstFree - Link.clock(), 0.0);
  return Ahead;
}

void LoopRegion::awaitOldest(unsigned Slave) {
  constexpr Seconds ForcedPatience = 5;
  Seconds Start = Link.clock();
  TaskId Id = Ranges.front().Attempt;
  uint64_t Step = Tasks[Id].Request.Step;
  std::optional<SlaveLink::Progress> Seen = Link.hurry(Slave, Id);
  Seconds Patience = Asked.Remote ? Learnt.Speeds.patienceFromAfar(Ranges.front().Count)
                     : Seen
                         ? Learnt.Speeds.patience(Start - Seen->StartedAt, Seen->Iterations, Step)
                         : 0;
  Tasks.await(Id, Start + (Asked.Forced ? ForcedPatience : Patience));
  if (Seen && Schedule.positionOf(Id))
    Learnt.Speeds.noteUnfinished(Seen->Iterations + Step, Link.clock() - Seen->StartedAt);
  Books.Events.note(Timeline::Master, {Activity::Waiting, Asked.Block, 0, Start, Link.clock()});
  Books.Events.spend(Activity::Synchronization, Link.clock() - Start);
}

/// The master has come to the oldest task. It takes the result, or else the iterations.
void LoopRegion::meetOldest() {
  Seconds Start = Link.clock();
  Seconds Length = double(Ranges.front().Count) * Learnt.Speeds.onSlave();
  TaskId Id = Ranges.front().Attempt;
  if (std::optional<unsigned> Slave = Schedule.slaveOf(Schedule.oldest()))
    awaitOldest(*Slave);
  uint64_t Before = done();
  // What arrived meanwhile may have squashed it.
  if (!Over && !Ranges.empty() && Ranges.front().First == done() && Ranges.front().Attempt == Id) {
    Seconds Arrived = Link.clock();
    bool Finished = Schedule.isFinished(Schedule.oldest());
    Learnt.Speeds.noteArrival(Length, Arrived - Start, Finished);
    Failing |= !Finished;
    if (!Finished)
      Learnt.Sizer.noteLateness();
    Finished ? settleOldest() : takeOver();
    Learnt.Speeds.noteCommit(Link.clock() - Arrived);
  }
  accountBeside(done() - Before, double(done() - Before) * Learnt.Speeds.sequential());
}

/// The oldest task's iterations become part of the gap. Later tasks stand.
void LoopRegion::takeOver() {
  discard(Ranges.front());
  Ranges.pop_front();
  Schedule.abandonOldest();
}

/// For the oldest head, which is valid. A tail that may fail runs as a task, in this process.
void LoopRegion::runTail() {
  IterationRange &Oldest = Ranges.front();
  const Task &Head = Tasks[Oldest.Attempt];
  Seconds Start = Link.clock();
  Seconds OfHead = Head.Result->Duration;
  if (Loop.plain_tail && Body.runTail(Head)) {
    commitOldest();
  } else {
    Oldest.Head = std::exchange(Oldest.Attempt, Schedule.newAttempt());
    Tasks.issue(
        {.Block = Asked.Block, .Slave = SlaveLink::Here, .Request = tailOf(Head, Oldest.Attempt)});
    Tasks.receive(*Link.receive());
    settleOldest();
  }
  if (!Asked.Forced && masterComputes())
    Learnt.noteTail(Link.clock() - Start, OfHead);
}

void LoopRegion::accountBeside(uint64_t Iterations, Seconds Work) {
  uint64_t InFlight = cutSoFar() - done() - backlog().GapIterations;
  account(Iterations, Work, double(InFlight) * Learnt.Speeds.sequential());
  Draining = Result.Outcome.Ending != Standing::Paying;
  Over |= Result.Outcome.Ending >= Standing::Losing || (Draining && Failing);
}

} // namespace specc
