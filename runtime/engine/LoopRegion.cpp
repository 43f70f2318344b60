#include "engine/LoopRegion.h"

#include "policy/Recurrence.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace specc {
namespace {

bool intersect(std::span<const Patch> Left, std::span<const Patch> Right,
               bool (*Matches)(const Patch &, const Patch &)) {
  return std::ranges::any_of(Left, [&](const Patch &One) {
    return std::ranges::any_of(Right, [&](const Patch &Other) {
      return One.Line == Other.Line && (One.Mask & Other.Mask) != 0 && Matches(One, Other);
    });
  });
}

bool anyValues(const Patch &, const Patch &) { return true; }
bool sameValues(const Patch &One, const Patch &Other) {
  return (One.differencesFrom(Other.Bytes.data()) & Other.Mask) == 0;
}

} // namespace

LoopRegion::LoopRegion(const Parts &Given, const specc_block &Loop, LoopHistory &Known,
                       const RegionRequest &Asked)
    : Body(Given.Body), Link(Given.Link), Memory(Given.Memory), Schedule(Given.Schedule),
      Mischief(Given.Mischief), Books(Given.Books), Loop(Loop), Known(Known), Learnt(Known.Learnt),
      Counts(Books.Blocks[Asked.Block]), Asked(Asked),
      Tasks(*this, Link, Memory, Mischief, Learnt.ArenaSize) {}

RegionResult LoopRegion::run() {
  Learnt.Speeds.begin(Known.PerIteration, Loop.doubtful != 0);
  Learnt.Sizer.begin(Known.PerIteration, Asked.Remote, Schedule.slaveCount());
  if (masterComputes())
    runBesideSlaves();
  else
    runOnSlavesAlone();
  abandon();
  return Result;
}

void LoopRegion::abandon() {
  Over = true;
  if (std::exchange(Abandoned, true))
    return;
  dropAll();
  dispatch();
}

// ---- Cutting and issuing ----------------------------------------------------

std::optional<uint64_t> LoopRegion::uncut() const {
  if (!Asked.Remaining)
    return std::nullopt;
  return *Asked.Remaining - std::min(cutSoFar(), *Asked.Remaining);
}

uint64_t LoopRegion::nextCount() const {
  if (!Asked.ProvenEnds.empty())
    return uncut() == 0U ? 0 : *std::ranges::upper_bound(Asked.ProvenEnds, cutSoFar()) - cutSoFar();
  if (Loop.splits_singly != 0 && Learnt.splits())
    return std::min<uint64_t>(1, uncut().value_or(1));
  uint64_t Before = Asked.First + cutSoFar();
  // Forced tasks grow with the loop, so that it ends in good time even if they all conflict.
  uint64_t Count =
      Learnt.Sizer.next(uncut(), Schedule.slaveCount(), Asked.Forced ? Before / 64 : 0);
  if (Count == 0 || (!Asked.Forced && (Known.Entries > 1 || Known.Advice.IterationTime != 0)))
    return Count;
  if (!Asked.Forced)
    return std::min(Count,
                    Learnt.Sizer.mostAfter(Asked.First + done(), uncut(), Schedule.slaveCount()));
  // Even a short loop gives each slave several tasks.
  uint64_t Length = Asked.Remaining ? Asked.First + *Asked.Remaining : Before + 64;
  Count = std::clamp<uint64_t>(Length / (12 * Schedule.slaveCount()), 1, Count);
  return std::min(Mischief.oddCount(Count), uncut().value_or(UINT64_MAX));
}

void LoopRegion::extend() {
  Schedule.setDepth(Learnt.queueDepth(masterComputes(), Asked.Remote, Known.Advice.QueueDepth));
  while (!Over && !Draining && Endings.empty() && Schedule.hasRoom() &&
         (Asked.Forced || Ranges.size() < Learnt.Sizer.mostTasks())) {
    Pace::Cut Next{0, nextCount()};
    if (masterComputes() && Next.Count != 0)
      Next = Asked.Forced ? Pace::Cut{Mischief.oddCount(Next.Count), Next.Count}
                          : Learnt.Speeds.next(backlog(), Next.Count, uncut());
    uint64_t First = cutSoFar() + Next.Gap;
    bool MustWait = !Ranges.empty() &&
                    (Learnt.waits() ||
                     (Learnt.forecasts() && Ranges.back().Forecasts && !Ranges.back().Forecast));
    if (Next.Count == 0 || First + Next.Count > Asked.Remaining.value_or(UINT64_MAX) || MustWait ||
        !Body.canPredict(First - done()))
      return;
    Ranges.push_back({First, Next.Count});
    Schedule.append();
    dispatch();
  }
}

void LoopRegion::dispatch() {
  for (const Scheduler::Action &Next : Schedule.takeActions()) {
    if (Next.What == Scheduler::Action::Kind::Start)
      issue(Next);
    else
      Tasks.squash(Next.Attempt);
  }
}

/// Hooks cost a task some speed, so it has them only if slaves are about to run out of iterations.
bool LoopRegion::wantsSubmaster() const {
  if (!Loop.delegating || Asked.Submasters == 0U)
    return false;
  if (Asked.Forced)
    return Asked.Submasters.has_value();
  return Learnt.Sizer.expectedTime(1) > ShortestDelegatingIteration &&
         uncut().value_or(UINT64_MAX) < Schedule.slaveCount();
}

TaskRequest LoopRegion::tailOf(const Task &Head, TaskId Id) const {
  TaskRequest Tail = Head.Request;
  Tail.Id = Id;
  Tail.Code = Loop.tail;
  Tail.IsTail = true;
  Tail.Forecast = nullptr;
  Tail.Counters = {};
  Tail.Watched = {};
  Tail.HeadArena = std::exchange(Tail.Arena, {});
  Tail.Mailbox = 0;
  Tail.StopAfter = Head.Result->Begun;
  Tail.Log = Head.Result->Log;
  if (Loop.hands_over != 0) {
    Tail.HeadWrites = Head.Result->Writes;
    Tail.HeadSums = Head.Result->Sums;
  }
  return Tail;
}

void LoopRegion::issue(const Scheduler::Action &Start) {
  size_t Index = Start.Place - Schedule.oldest();
  IterationRange &Subject = Ranges[Index];
  Tasks.squash(std::exchange(Subject.Attempt, Start.Attempt));
  TaskRequest Request{.Id = Start.Attempt, .Forced = Asked.Forced, .Count = Subject.Count};
  if (Subject.Head != 0) {
    Request = tailOf(Tasks[Subject.Head], Start.Attempt);
  } else if (!Asked.ProvenEnds.empty()) {
    Subject.Speculative = Subject.First != done();
    Request.Code = Loop.in_place;
    Request.IsProven = true;
    Body.addInputs(Request, Subject, nullptr, Subject.First - done());
  } else {
    Subject.Speculative = Subject.First != done();
    Subject.Forecasts = Learnt.forecasts();
    Subject.Split = Learnt.splits() && (Loop.splits_singly == 0 || Subject.Count == 1);
    Request.LogSlot = Subject.Split ? Link.takeLogSlot(Start.Slave) : 0;
    Request.Delegates = !Subject.Split && wantsSubmaster();
    Request.Code = Subject.Split ? Loop.head : Request.Delegates ? Loop.delegating : Loop.tracked;
    Request.InBulk = !Subject.Split;
    Request.Forecast = Subject.Forecasts ? Loop.forecast : nullptr;
    Request.MayLeap = Learnt.TrustsLeaps && Subject.Count > Recurrence::Samples;
    Body.addInputs(Request, Subject, Index == 0 ? nullptr : &Ranges[Index - 1],
                   Subject.First - done());
    Request.Watched = Learnt.Values.addresses();
    Request.Singles = Request.Watched.empty() ? 0 : std::min(Subject.Count, WordHistory::Length);
  }
  if (masterComputes()) {
    Request.Step = Learnt.Speeds.step();
    std::map<TaskId, Seconds> &Queue = DueAt[Start.Slave];
    Seconds Begin = std::max(Link.clock(), Queue.empty() ? 0 : Queue.rbegin()->second);
    Queue[Start.Attempt] = Begin + double(Subject.Count) * Learnt.Speeds.onSlave();
  }
  if (Asked.WantsCauses)
    Request.Suspect = std::max<Address>(Learnt.Suspect, 1);
  Tasks.issue({.Block = Asked.Block, .Slave = Start.Slave, .Request = std::move(Request)});
  if (Index == 0)
    NextCheck = 0;
}

// ---- What slaves report -----------------------------------------------------

void LoopRegion::onForecast(const Task &Running, std::span<const Patch> Written) {
  std::optional<Position> Where = Schedule.positionOf(Running.Request.Id);
  if (!Where)
    return;
  ++Counts.Forecasts;
  Learnt.noteForecast(Written);
  Learnt.Sizer.noteForecast(Link.clock() - Running.IssuedAt);
  Over |= !Body.noteForecast(Written);
  noteForecast(Ranges, *Where - Schedule.oldest(), Written);
  extend();
}

void LoopRegion::onProgress(const Task &Running, std::span<const Patch> Reads) {
  std::optional<Position> Where = Schedule.positionOf(Running.Request.Id);
  if (!Where || Over)
    return;
  if (rangeAt(*Where).First != done()) {
    if (intersect(KnownStale, Reads, sameValues))
      redo(*Where);
  } else if (std::vector<Patch> Stale = Memory.staleReads(Reads); !Stale.empty()) {
    settleConflict(Stale);
  }
}

void LoopRegion::onResult(const Task &Finished) {
  const TaskResult &Made = *Finished.Result;
  DueAt[Finished.Slave].erase(Made.Id);
  std::optional<Position> Where = Schedule.finish(Made.Id);
  if (!Where)
    return;
  if (Made.IsWorn)
    Schedule.drain(Finished.Slave);
  Body.noteReads(Made.Reads);
  Counts.Leaps += Made.Leapt ? 1 : 0;
  if (Made.How != Outcome::Done || Made.Exit != SPECC_UNFINISHED)
    Endings.insert(Made.Id);
  else if (Made.Begun != 0)
    Learnt.Speeds.noteTask(Made.Begun, Made.Duration + Made.ForecastDuration);
  bool Doomed = *Where != Schedule.oldest() && intersect(KnownStale, Made.Reads, sameValues);
  if (Doomed || Mischief.dropsResult())
    redo(*Where);
}

void LoopRegion::onEnd(const Task &Ended, bool Committed) {
  Books.noteEnd(Ended, Committed);
  Endings.erase(Ended.Request.Id);
  DueAt[Ended.Slave].erase(Ended.Request.Id);
}

// ---- The oldest range -------------------------------------------------------

void LoopRegion::settleOldest() {
  IterationRange &Oldest = Ranges.front();
  Verdict Found = Tasks.validate(Oldest.Attempt, Oldest.Head);
  switch (Found.Is) {
  case Verdict::Valid:
    if (!Oldest.Split || Oldest.Head != 0)
      return commitOldest();
    if (masterComputes() || (Asked.Remote && Body.takesTails()))
      return runTail();
    Oldest.Head = std::exchange(Oldest.Attempt, 0);
    Endings.erase(Oldest.Head);
    return Schedule.redo(Schedule.oldest());
  case Verdict::Stale:
    return settleConflict(Found.Reads);
  case Verdict::TryAgain:
    return redo(Schedule.oldest());
  case Verdict::TooLarge:
    if (Oldest.Count > 1) {
      Learnt.Sizer.noteOverflow(Oldest.Count);
      return dropAll();
    }
    // It may come of a wrong guess.
    return Oldest.Speculative && !masterComputes() ? redo(Schedule.oldest()) : giveBack(Found.Why);
  case Verdict::NeedsInput:
    Result.WantedInput = Tasks[Oldest.Attempt].Result->Detail;
    if (Body.hasWindow(Result.WantedInput))
      Result.WantedInput = 0;
    Over = Result.WantedInput != 0;
    return Over ? void() : giveBack(Found.Why);
  case Verdict::Refused:
    return giveBack(Found.Why);
  }
}

void LoopRegion::settleConflict(const std::vector<Patch> &Stale) {
  IterationRange &Oldest = Ranges.front();
  const TaskRequest &Request = Tasks[Oldest.Attempt].Request;
  Body.noteStale(Stale);
  if (!Oldest.Speculative || Oldest.Head != 0) {
    if (std::exchange(Oldest.Retried, true))
      return giveBack("reads memory that changes outside the program's code");
    return redo(Schedule.oldest());
  }
  if (Request.Suspect / LineSize == Stale.front().Line / LineSize ||
      std::popcount(Stale.front().Mask) <= int(sizeof(long)))
    Counts.noteConflict(Stale.front());

  // Later tasks were predicted along the same lines, so they fall with a guess.
  bool Guessed =
      intersect(Stale, Oldest.Predicted, anyValues) ||
      (Request.Gap != 0 && Oldest.Forecast && intersect(Stale, *Oldest.Forecast, anyValues));
  scoreGuesses(!Guessed);
  Learnt.TrustsLeaps &= !Guessed || !Oldest.Forecasts;
  bool MaySplit = Loop.splits_singly == 0 || Asked.Forced || Learnt.Sizer.isWorthSending(1);
  bool Changed = Learnt.noteConflict(Loop, Stale, MaySplit);
  Failing = !Changed;
  if (Changed || Guessed || Learnt.waits())
    return dropAll();
  KnownStale = Stale;
  Position Next = Schedule.oldest() + 1;
  redo(Schedule.oldest());
  for (Position Where = Next; Where < Schedule.end(); ++Where) {
    const Task *Later = Tasks.find(rangeAt(Where).Attempt);
    if (Later && !Later->Result)
      Link.check(Later->Slave, Later->Request.Id);
    else if (Later && intersect(KnownStale, Later->Result->Reads, sameValues))
      redo(Where);
  }
}

/// Memory now holds what the oldest range should have started from.
void LoopRegion::scoreGuesses(bool ForecastWasRight) {
  const IterationRange &Oldest = Ranges.front();
  bool ValuesWereRight = true;
  for (auto [Where, Made] : Oldest.Guesses) {
    bool Right = Body.holds(Where, Made.Value);
    Counts.noteGuess(Made.By, Right);
    ValuesWereRight &= Right;
  }
  // A wrong value explains the conflict, and says nothing of the forecast.
  if (Oldest.Speculative && Learnt.forecasts() && (ValuesWereRight || ForecastWasRight))
    Counts.noteGuess(Predictor::Forecast, ForecastWasRight);
}

void LoopRegion::commitOldest() {
  IterationRange &Oldest = Ranges.front();
  scoreGuesses(true);
  TaskId Id = Oldest.Head != 0 ? Oldest.Head : Oldest.Attempt;
  std::vector<Address> Watched = Tasks[Id].Request.Watched;
  bool AllSingles = Tasks[Id].Request.Singles == Oldest.Count;
  Seconds Start = Link.clock();
  TaskResult Main = Tasks.commit(Id);
  if (Oldest.Head != 0)
    Tasks.commit(Oldest.Attempt);
  Books.Events.spend(Activity::DataMovement, Link.clock() - Start);
  Learnt.noteCommit(Oldest.Speculative, Oldest.Split);
  Learnt.Values.learn(Watched, Main.History, AllSingles);
  if (Asked.WantsCauses)
    Counts.noteWrites(Main.Writes);
  Counts.LinesWritten += Main.Writes.size();
  Counts.Ahead += Oldest.Speculative ? 1 : 0;
  Counts.Tails += Oldest.Split ? 1 : 0;
  KnownStale.clear();
  Failing = false;

  Result.Exit = Main.Exit;
  Over |= Main.Exit != SPECC_UNFINISHED;
  // A task that left the loop does not tell after how many iterations.
  uint64_t Ran = Main.Begun;
  Seconds Took = Main.Duration - Main.Stalled;
  if (Main.Exit == SPECC_UNFINISHED)
    Learnt.Sizer.noteCommit(Ran, Took, Main.LogSize, Main.Lines);
  else
    Ran = uint64_t(std::min(double(Ran), 1 + Took / Learnt.Sizer.expectedTime(1)));
  Result.Outcome.Iterations += Ran;
  Counts.IterationsOnSlaves += Ran;
  Ranges.pop_front();
  Schedule.retire();
  if (!masterComputes())
    accountAlone(Ran, Took);
}

void LoopRegion::giveBack(const std::string &Why) {
  ++Counts.Endings[Why];
  Result.Outcome.GivenBack = Ranges.front().Count;
  Learnt.Sizer.noteConflict();
  Over = true;
}

void LoopRegion::discard(IterationRange &Subject) {
  Tasks.squash(std::exchange(Subject.Attempt, 0));
  Tasks.squash(std::exchange(Subject.Head, 0));
}

void LoopRegion::redo(Position Where) {
  if (masterComputes() && rangeAt(Where).First == done())
    return takeOver();
  Tasks.squash(std::exchange(rangeAt(Where).Attempt, 0));
  Schedule.redo(Where);
}

void LoopRegion::dropAll() {
  for (; !Ranges.empty(); Ranges.pop_back())
    discard(Ranges.back());
  Schedule.dropFrom(Schedule.oldest());
  KnownStale.clear();
}

/// `Pending`: the work of the tasks in flight, which has yet to be credited.
void LoopRegion::account(uint64_t Iterations, Seconds Work, Seconds Pending) {
  Seconds Now = Link.clock();
  Seconds Wall = Now - std::exchange(AccountedTo, Now);
  Counts.ParallelWall += Wall;
  Counts.ParallelWork += Work;
  Known.noteStep(Result.Outcome, Iterations, Work, Wall);
  if (Asked.Forced || Result.Outcome.Ending != Standing::Paying)
    return;
  if (Asked.Remote)
    Pending = Learnt.keepsConflicting() ? 0 : std::max(Pending, invested());
  else if (Failing)
    Pending = 0;
  Result.Outcome.Ending = Known.judge(Asked.Terms, Result.Outcome, Pending);
}

/// What remote slaves are likely to repay: the iterations that they hold, and the time that they
/// have spent on filling their caches, if that is a small part of the loop's.
Seconds LoopRegion::invested() const {
  constexpr double MostForCaches = 0.15;
  Seconds Whole =
      std::max(Known.PerIteration * double(Asked.Remaining.value_or(Asked.First)), Known.Covered);
  return Known.PerIteration * double(cutSoFar() - done()) +
         std::min(Link.fetchTime() - FetchedBefore, MostForCaches * Whole);
}

} // namespace specc
