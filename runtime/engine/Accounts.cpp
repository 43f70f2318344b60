#include "engine/Accounts.h"

#include <algorithm>

namespace specc {

void Accounts::noteEnd(const Task &Ended, bool Committed) {
  Timeline::Span Whole{Committed ? Activity::Committed : Activity::Squashed, Ended.Block,
                       Ended.Stage, Ended.IssuedAt, Ended.FinishedAt};
  if (const std::optional<TaskResult> &Result = Ended.Result) {
    // It may have waited in the slave's queue.
    Whole.Begin = std::max(Whole.Begin, Whole.End - Result->Duration - Result->ForecastDuration);
    Whole.Busy = Whole.End - Whole.Begin;
    if (Result->How == Outcome::Overflow || Result->How == Outcome::NeedsArena)
      Whole.What = Activity::Overflow;
  } else {
    // A slave's queue is cancelled all at once, and it was running only one of those tasks.
    Whole.Begin = std::clamp(BusyUntil[Ended.Slave], Whole.Begin, Whole.End);
    Whole.Busy = Whole.End - Whole.Begin;
  }
  BusyUntil[Ended.Slave] = std::max(BusyUntil[Ended.Slave], Whole.End);
  if (Ended.Slave != SlaveLink::Here)
    Events.note(Timeline::laneOf(Ended.Slave), Whole);

  BlockStatistics &Counts = countsOf(Ended.Block, Ended.Stage);
  // A head and its tail count as one.
  (Committed ? Counts.Committed : Counts.Squashed) += Ended.Request.IsTail ? 0 : 1;
  if (!Committed) {
    Counts.Failed += Whole.Busy;
    // The master's own writes are untracked, so a loop that always conflicts shows them only here.
    if (Ended.Result && Ended.Request.Suspect != 0)
      Counts.noteWrites(Ended.Result->Writes);
    return;
  }
  if (Ended.Slave != SlaveLink::Here)
    Counts.Transfer += Ended.Result->MoveDuration;
  Events.spend(Activity::DataMovement, Ended.Result->MoveDuration);
  Events.spend(Activity::Committed, -Ended.Result->MoveDuration);
  for (const Delegated &Child : Ended.Result->Children) {
    BlockStatistics &Theirs = countsOf(Child.Block, Child.Stage);
    ++(Child.Committed ? Theirs.Committed : Theirs.Squashed);
    Theirs.BySubmasters += Child.Committed ? 1 : 0;
  }
}

void Accounts::noteInPlace(unsigned Block, unsigned Workers, Seconds Start, Seconds Wall,
                           Seconds Work, Seconds Busy) {
  countsOf(Block).ParallelWall += Wall;
  countsOf(Block).ParallelWork += Work;
  countsOf(Block).BusyInPlace += Busy;
  Events.note(Timeline::Master, {Activity::InPlace, Block, 0, Start, Start + Wall});
  Events.spend(Activity::Committed, Busy);
  Events.spend(Activity::Imbalance, std::max(Wall * Workers - Busy, 0.0));
}

} // namespace specc
