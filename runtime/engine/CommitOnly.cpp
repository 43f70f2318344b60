// A region in which the master cannot compute. It waits for each task in turn, so a failure costs
// the program time.
#include "engine/LoopRegion.h"

#include <algorithm>
#include <utility>

namespace specc {

void LoopRegion::runOnSlavesAlone() {
  Seconds Start = Link.clock();
  // A forced task is committed only after the next has run. They then overlap, and meet their
  // conflicts, even if the kernel runs the slaves in turn.
  constexpr Seconds Patience = 20e-3;
  auto AwaitsNext = [&] {
    return Asked.Forced && Ranges.size() > 1 && Schedule.slaveOf(Schedule.oldest() + 1) &&
           Link.clock() < Tasks[Ranges.front().Attempt].FinishedAt + Patience;
  };
  while (!Over) {
    dispatch();
    extend();
    if (Schedule.empty() || Schedule.slaveCount() == 0)
      break;
    IdleSlaves = Schedule.slaveCount() - std::min(Schedule.runningCount(), Schedule.slaveCount());
    watchOldest();
    if (!Body.attend(done()))
      break;
    Link.wait(std::min(NextCheck - Link.clock(), 20e-3));
    Tasks.receiveAll();
    while (!Over && !Schedule.empty() && Schedule.isFinished(Schedule.oldest()) && !AwaitsNext())
      settleOldest();
    accountAlone(0, 0);
  }
  Books.Events.note(Timeline::Master, {Activity::Waiting, Asked.Block, 0, Start, Link.clock()});
}

/// A task on a wrong guess may run long or for ever. Once it is the oldest, what it
/// has read so far shows whether to go on waiting.
void LoopRegion::watchOldest() {
  std::optional<unsigned> Slave = Schedule.slaveOf(Schedule.oldest());
  const IterationRange &Oldest = Ranges.front();
  Seconds Now = Link.clock();
  bool IsNew = NextCheck == 0;
  if (!IsNew && Now < NextCheck)
    return;
  NextCheck =
      Now + std::clamp(2 * Learnt.Sizer.expectedTime(Oldest.Count) + Now - CommittedAt, 2e-3, 1.0);
  if (Slave && (!IsNew || (Oldest.Speculative && Oldest.Head == 0 && Learnt.conflictsAreCommon())))
    Link.check(*Slave, Oldest.Attempt);
}

void LoopRegion::accountAlone(uint64_t Iterations, Seconds Duration) {
  Seconds Now = Link.clock();
  SlaveTime += Duration;
  if (Iterations != 0) {
    CommittedAt = Now;
    NextCheck = 0;
    Overhead = Known.Guessed
                   ? 1
                   : std::clamp(SlaveTime / (double(done()) * Known.PerIteration), 1.0, Overhead);
  }
  // Slaves without a task wait for a value, or else the loop has run out.
  Books.Events.spend(Draining || !Endings.empty() || uncut() == 0U ? Activity::Imbalance
                                                                   : Activity::Synchronization,
                     (Now - AccountedTo) * double(IdleSlaves));
  // What the oldest task is worth, which is less than it takes where tracking is costly.
  Seconds Oldest = Learnt.Sizer.expectedTime(Ranges.empty() ? 1 : Ranges.front().Count) /
                   (done() == 0 || Asked.Remote ? 1 : Overhead);
  // The first tasks are slow, which must not lower the worth of all that follow.
  account(Iterations, SlaveTime / Overhead - Result.Outcome.Work, 3 * Oldest);
  if (Result.Outcome.Ending != Standing::Paying && !std::exchange(Draining, true))
    DrainBy = Now + (done() == 0 ? 0 : 2 * Oldest);
  Over |= Result.Outcome.Ending >= Standing::Losing && Now >= DrainBy;
}

} // namespace specc
