#include "master/TeamLoop.h"

#include "policy/TeamPolicy.h"

namespace specc {

TeamLoop::TeamLoop(Cluster &Slaves, Chaos &Mischief, Accounts &Books, LoopHistory &Known,
                   ProgramState &State, const RegionRequest &Asked)
    : Slaves(Slaves), Books(Books), Known(Known), State(State), Asked(Asked),
      Tasks(*this, Slaves, Memory, Mischief, ArenaSize), Members(Slaves.Schedule.slaves()) {
  if (!Asked.Forced)
    Members.resize(membersFor(Known.PerIteration, Members.size()));
  Memory.withholdAll();
}

void TeamLoop::issue(char *Frame, uint64_t Most) {
  for (unsigned Member = 0; Member < Members.size(); ++Member) {
    Parts.push_back(Slaves.Schedule.newAttempt());
    // Only the leader allocates. A claim may span the heap's own records, which must not change
    // once a member can have fetched them.
    ArenaSize = Member == 0 ? Known.Learnt.ArenaSize : 0;
    Tasks.issue({.Block = Asked.Block,
                 .Slave = Members[Member],
                 .Request = {.Id = Parts.back(),
                             .Code = specc_program_v1.blocks[Asked.Block].delegating,
                             .Frame = addressOf(Frame),
                             .Delegates = true,
                             .Forced = Asked.Forced,
                             .Count = Most,
                             .Team = Members,
                             .Member = Member,
                             .Leader = Parts.front(),
                             .PerIteration = Known.PerIteration}});
  }
  ArenaSize = Known.Learnt.ArenaSize;
}

std::optional<Verdict> TeamLoop::await() {
  constexpr Seconds BetweenChecks = 1;
  std::vector<TaskId> Running = Parts;
  for (Seconds CheckAt = now() + BetweenChecks; !Running.empty();) {
    Slaves.wait(CheckAt - now());
    Tasks.receiveAll();
    if (!std::ranges::includes(Slaves.Schedule.slaves(), Members))
      return Verdict{Verdict::TryAgain};
    for (TaskId Id : Running)
      if (Tasks[Id].Result)
        if (Verdict Found = Tasks.validate(Id); Found.Is != Verdict::Valid)
          return Found;
    std::erase_if(Running, [&](TaskId Id) { return Tasks[Id].Result.has_value(); });
    if (now() < CheckAt)
      continue;
    CheckAt = now() + BetweenChecks;
    for (TaskId Id : Running)
      Slaves.check(Tasks[Id].Slave, Id);
  }
  return std::nullopt;
}

void TeamLoop::commit(RegionResult &Result) {
  // The leader's comes last, since it frees blocks.
  for (TaskId Id : std::span(Parts).subspan(1))
    Tasks.commit(Id);
  TaskResult Led = Tasks.commit(Parts.front());
  Result.Exit = Led.Exit;
  Result.Outcome = {.Iterations = Led.Begun,
                    .Work = Led.Teamwork.Work,
                    .Ending = Led.Teamwork.Paid ? Standing::Paying : Standing::Poor};
  Books.Blocks[Asked.Block].IterationsOnSlaves += Led.Begun;
  for (auto [Block, Iterations] : Led.Teamwork.Sweeps)
    Books.Blocks[Block].IterationsInPlace += Iterations;
}

RegionResult TeamLoop::run(char *Frame, uint64_t Most) {
  Seconds Start = now();
  hiddenState().Input = {};
  Slaves.beginRegion(State.modes(), {}, 0, Cluster::Demand::All);
  if (Slaves.hasFailed())
    return {};
  issue(Frame, Most);
  RegionResult Result;
  BlockStatistics &Counts = Books.Blocks[Asked.Block];
  if (std::optional<Verdict> Failure = await()) {
    for (TaskId Id : Parts)
      Tasks.squash(Id);
    if (Failure->Is != Verdict::TryAgain) {
      ++Counts.Endings[Failure->Why];
      Result.Outcome.Ending = Standing::Futile;
    }
  } else {
    commit(Result);
  }
  Known.Learnt.ArenaSize = ArenaSize;
  Slaves.endRegion();
  Result.Outcome.Wall = now() - Start;
  Counts.ParallelWall += Result.Outcome.Wall;
  Counts.ParallelWork += Result.Outcome.Work;
  Books.Events.note(Timeline::Master, {Activity::Waiting, Asked.Block, 0, Start, now()});
  return Result;
}

} // namespace specc
