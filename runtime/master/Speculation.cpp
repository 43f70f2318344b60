#include "master/Speculation.h"

#include "master/Outputs.h"
#include "platform/Arenas.h"
#include "prediction/Steps.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <utility>

namespace specc {
namespace {

constexpr size_t SmallestArena = 64 * KiB;
constexpr size_t LargestArena = 256 * MiB;
constexpr size_t WindowSize = 4 * MiB;

bool intersect(std::span<const Patch> Left, std::span<const Patch> Right,
               bool (*Matches)(const Patch &, const Patch &)) {
  return std::ranges::any_of(Left, [&](const Patch &One) {
    return std::ranges::any_of(Right, [&](const Patch &Other) {
      return One.Line == Other.Line && (One.Mask & Other.Mask) != 0 && Matches(One, Other);
    });
  });
}

bool peeksAtInput(const Patch &Write) {
  decltype(HiddenState::Input) Positions{};
  std::memcpy(&Positions, Write.Bytes.data(), sizeof Positions);
  return Write.Line == addressOf(&hiddenState().Input) &&
         std::ranges::any_of(Positions, &InputPosition::Fetched);
}

bool anyValues(const Patch &, const Patch &) { return true; }
bool sameValues(const Patch &One, const Patch &Other) {
  return (One.differencesFrom(Other.Bytes.data()) & Other.Mask) == 0;
}

} // namespace

Speculation::Speculation(Runtime &Shared, Profile &Known, ProgramState &State,
                         const RegionRequest &Asked)
    : Shared(Shared), Schedule(Shared.Schedule), Loop(specc_program_v1.blocks[Asked.Block]),
      Known(Known), Learnt(Known.Learnt), Hot(Shared.Loops[Asked.Block]->Hot),
      Counts(Shared.Counts[Asked.Block]), State(State), Asked(Asked) {}

bool Speculation::begin() {
  hiddenState().Input = {};
  for (Address Stream : Asked.Inputs)
    Files.peek(Stream, WindowSize);
  Seconds Length = Shared.Config.forced()
                       ? 0
                       : Known.PerIteration * double(Asked.Remaining.value_or(Asked.First));
  Shared.Slaves.beginRegion(State.modes(), Files.windows(), Length,
                            Asked.MasterComputes ? Cluster::Demand::AllBesideMaster
                                                 : Cluster::Demand::All);
  Learnt.Speeds.begin(Known.PerIteration, Loop.doubtful != 0);
  Learnt.Sizer.begin(Known.PerIteration, Shared.Slaves.isRemote(), Schedule.slaveCount());
  Shared.Slaves.CombinedLines = size_t(Known.Advice.CombinedLines);
  return !Shared.Slaves.hasFailed();
}

RegionResult Speculation::run() {
  Over = !begin();
  if (Asked.MasterComputes)
    runBesideSlaves();
  else
    runOnSlavesAlone();
  if (!Done.Interrupted)
    end();
  return Done;
}

void Speculation::receiveAll() {
  for (std::optional<Message> Arrived; !Over && (Arrived = Shared.Slaves.receive());)
    receive(*Arrived);
}

void Speculation::runOnSlavesAlone() {
  while (!Over) {
    dispatch();
    extend();
    if (Schedule.empty() || Schedule.slaveCount() == 0)
      break;
    IdleSlaves = Schedule.slaveCount() - std::min(Schedule.runningCount(), Schedule.slaveCount());
    watchOldest();
    Shared.Slaves.lendIdleSlaves(false);
    Shared.Slaves.wait(std::min(NextCheck - now(), 20e-3));
    receiveAll();
    while (!Over && !Schedule.empty() && Schedule.isFinished(Schedule.oldest()))
      settleOldest();
    account(0, 0);
    Over |= Deferred.anyPending();
    showProgress(Shared, Asked.Block, Asked.First + Done.Iterations,
                 Asked.Remaining ? Asked.First + *Asked.Remaining : 0);
  }
  Shared.Events.note(Timeline::Master, {Activity::Waiting, Asked.Block, 0, StartedAt, now()});
}

/// Leaves nothing behind but memory, since the program may jump out past this object.
void Speculation::end() {
  dropFrom(Schedule.oldest());
  dispatch();
  for (auto [Block, Countdown] : Silenced)
    specc_countdown[Block] = Countdown;
  Shared.Computing = nullptr;
  specc_speculating = 0;
  Shared.Slaves.endRegion();
  if (LongestLog > 2 * TaskSizer::UsualLog)
    Shared.Space.releaseLogs();
}

uint64_t Speculation::nextCount() const {
  std::optional<uint64_t> Left;
  uint64_t Cut = cutSoFar();
  if (Asked.Remaining)
    Left = *Asked.Remaining - std::min(Cut, *Asked.Remaining);
  // Forced tasks grow with the loop, so that it ends in good time even if they all conflict.
  uint64_t Least = Shared.Config.forced() ? (Asked.First + Cut) / 64 : 0;
  uint64_t Count = Learnt.Sizer.next(Left, Schedule.slaveCount(), Least);
  if (!Shared.Config.forced() || Count == 0)
    return Count;
  // Even a short loop gives each slave several tasks.
  uint64_t Length = Asked.Remaining.value_or(Asked.First + Cut + 64);
  Count = std::clamp<uint64_t>(Length / (12 * Schedule.slaveCount()), 1, Count);
  return std::min(Shared.Mischief.oddCount(Count), Left.value_or(UINT64_MAX));
}

void Speculation::extend() {
  // While the master computes, a slave that ends a task must have the next one at hand.
  size_t Depth = Asked.MasterComputes
                     ? (Learnt.conflictsAreCommon() ? 2 : 4)
                     : Learnt.queueDepth(Shared.Slaves.isRemote(), Known.Advice.QueueDepth);
  Schedule.setDepth(!Shared.Slaves.isRemote() && Shared.Slaves.anyIsWorn() ? 1 : Depth);
  while (!Draining && Endings.empty() && Schedule.hasRoom()) {
    Pace::Cut Next{0, nextCount()};
    if (Asked.MasterComputes && Next.Count != 0)
      Next = Shared.Config.forced()
                 ? Pace::Cut{Shared.Mischief.oddCount(Next.Count), Next.Count}
                 : Learnt.Speeds.next(backlog(), Next.Count,
                                      Asked.Remaining ? std::optional(*Asked.Remaining - cutSoFar())
                                                      : std::nullopt);
    uint64_t First = cutSoFar() + Next.Gap;
    if (Next.Count == 0 || First + Next.Count > Asked.Remaining.value_or(UINT64_MAX) ||
        (Learnt.waits() && !Pieces.empty()))
      return;
    forgetLostWords();
    if (!predictInputs(Pieces.empty() ? nullptr : &Pieces.back(), First - Done.Iterations, Learnt,
                       predictors()))
      return;
    Pieces.push_back({First, Next.Count});
    Schedule.append();
    dispatch();
  }
}

/// The memory that they lay in may have been given back to the system.
void Speculation::forgetLostWords() {
  std::erase_if(Learnt.Values.words(), [&](const ValuePredictor::Word &Each) {
    return !Shared.Space.contains(Each.Where, sizeof(uint32_t));
  });
  std::erase_if(Hot.Lines, [&](Address Line) { return !Shared.Space.contains(Line, LineSize); });
}

void Speculation::dispatch() {
  for (const Scheduler::Action &Next : Schedule.takeActions()) {
    if (Next.What == Scheduler::Action::Kind::Start)
      issue(Next);
    else
      Shared.Slaves.cancel(Next.Slave, Next.Attempt);
  }
}

/// Hooks cost a task some speed, so it has them only if slaves are about to run
/// out of iterations.
bool Speculation::wantsSubmaster() const {

  if (!Loop.delegating || Shared.Config.Submasters == 0U)
    return false;
  if (Shared.Config.forced())
    return Shared.Config.Submasters.has_value();
  return Learnt.Sizer.expectedTime(1) > ShortestDelegatingIteration && Asked.Remaining &&
         *Asked.Remaining - cutSoFar() < Schedule.slaveCount();
}

/// 0 if the log must travel in messages.
Address Speculation::takeLogSlot(unsigned Slave) {
  if (!Shared.Slaves.prepare(Slave))
    return 0;
  for (size_t Slot = 0; Slot < layout::LogSlotsPerSlave; ++Slot)
    if (Address Where =
            layout::Logs + (Slave * layout::LogSlotsPerSlave + Slot) * layout::LogSlotSize;
        LogSlots.insert(Where).second)
      return Where;
  return 0;
}

void Speculation::addInputs(TaskRequest &Request, size_t Index) {
  Piece &Subject = Pieces[Index];
  const Piece *Previous = Index == 0 ? nullptr : &Pieces[Index - 1];
  uint64_t Distance = Subject.First - Done.Iterations;
  forgetLostWords();
  if (Asked.MasterComputes) {
    auto AddLine = [&](Address Line, ByteMask Mask) {
      Request.Current.push_back(Patch::of(Line, pointerTo(Line), LineSize));
      Request.Current.back().Mask = Mask;
    };
    for (Address Line : Hot.Lines)
      AddLine(Line, ~ByteMask(0));
    if (!Asked.Inputs.empty())
      AddLine(addressOf(&hiddenState().Input), ~ByteMask(0));
    forEachLine(addressOf(Asked.Frame), Loop.frame_size, AddLine);
    Request.Gap = Previous && Previous->Forecast ? Subject.First - Previous->First - Previous->Count
                                                 : Distance;
    Request.GapCounters = steppedInputs(Loop, Asked.Frame, Distance - Request.Gap);
  }
  Subject.Guesses.clear();
  Subject.Predicted = predictInputs(Previous, Distance, Learnt, predictors(), &Subject.Guesses)
                          .value_or(std::vector<Patch>());
  std::ranges::copy(Subject.Predicted, std::back_inserter(Request.Inputs));
  Request.Counters = steppedInputs(Loop, Asked.Frame, Distance);
  std::ranges::copy(Request.Counters, std::back_inserter(Subject.Predicted));
}

void Speculation::issue(const Scheduler::Action &Start) {
  Piece &Subject = pieceAt(Start.Piece);
  discardAttempt(Subject);
  size_t Earlier = Start.Piece - Schedule.oldest();
  TaskRequest Request;
  Request.Id = Start.Attempt;
  Request.Count = Subject.Count;
  Request.Frame = addressOf(Asked.Frame);
  if (Subject.Head) {
    Request.Code = Loop.tail;
    Request.Singles = Subject.Request.Singles;
    Request.Log = Subject.Head->Log;
  } else {
    Subject.Speculative = Subject.First != Done.Iterations;
    Subject.Split = Learnt.splits();
    Subject.LogSlot = Subject.Split ? takeLogSlot(Start.Slave) : 0;
    Request.Delegates = !Subject.Split && wantsSubmaster();
    Request.Forced = Shared.Config.forced();
    Request.Code = Subject.Split ? Loop.head : Request.Delegates ? Loop.delegating : Loop.tracked;
    Request.Forecast = Learnt.forecasts() ? Loop.forecast : nullptr;
    addInputs(Request, Earlier);
    Request.Watched = Subject.Watched = Learnt.Values.addresses();
    Request.Singles = Request.Watched.empty() ? 0 : std::min(Subject.Count, WordHistory::Length);
  }
  if (Asked.MasterComputes) {
    constexpr Seconds StepTime = 50e-6;
    Request.Step = 1 + uint64_t(StepTime / Learnt.Speeds.onSlave());
    Subject.DueAt = now();
    for (const Piece &Other : Pieces)
      if (&Other != &Subject && Other.Request.Id != 0 && !Other.Result &&
          Other.Slave == Start.Slave)
        Subject.DueAt = std::max(Subject.DueAt, Other.DueAt);
    Subject.DueAt += double(Subject.Count) * Learnt.Speeds.onSlave();
  }
  Request.LogSlot = Subject.LogSlot;
  if (Shared.Config.wantsCauses())
    Request.Suspect = std::max<Address>(Learnt.Suspect, 1);
  if (Learnt.ArenaSize != 0) {
    Request.Arena = allocateArena(Learnt.ArenaSize);
    Over |= Request.Arena.size() == 0;
    Shared.Space.noteChange();
  }
  Shared.Mischief.disturb(Request);
  Shared.Slaves.start(Start.Slave, Request);
  Request.Updates = {};
  Request.Areas = {};
  Subject.Request = std::move(Request);
  Subject.Slave = Start.Slave;
  Subject.IssuedAt = now();
  if (Earlier == 0)
    NextCheck = 0;
}

void Speculation::receive(const Message &Arrived) {
  if (Arrived.Kind == MessageKind::Result) {
    auto Result = decode<TaskResult>(Arrived);
    Shared.Slaves.noteOwnBytes(Arrived.Slave, Result.OwnBytes);
    std::optional<Position> Where = Schedule.finish(Result.Id);
    if (!Where)
      return;
    if (Asked.MasterComputes)
      Hot.noteReads(Result.Reads);
    bool Doomed = *Where != Schedule.oldest() && intersect(KnownStale, Result.Reads, sameValues);
    if (Result.How != Outcome::Done || Result.Exit != SPECC_UNFINISHED)
      Endings.insert(Result.Id);
    else if (Result.Begun != 0)
      Learnt.Speeds.noteTask(Result.Begun, Result.Duration + Result.ForecastDuration);
    pieceAt(*Where).Result = std::move(Result);
    pieceAt(*Where).FinishedAt = now();
    if (Doomed || Shared.Mischief.dropsResult())
      redo(*Where);
    return;
  }

  auto Report = decode<TaskPatches>(Arrived);
  std::optional<Position> Where = Schedule.pieceOf(Report.Id);
  if (!Where)
    return;
  if (Arrived.Kind == MessageKind::Forecast) {
    ++Counts.Forecasts;
    Learnt.noteForecast(Report.Patches);
    Hot.add(Report.Patches);
    Done.PeeksAtInput |= std::ranges::any_of(Report.Patches, peeksAtInput);
    Over |= Done.PeeksAtInput && Asked.MasterComputes;
    noteForecast(Pieces, *Where - Schedule.oldest(), Report.Patches);
    extend();
  } else if (pieceAt(*Where).First != Done.Iterations) {
    if (intersect(KnownStale, Report.Patches, sameValues))
      redo(*Where);
  } else {
    Extent Arena = Pieces.front().Request.Arena;
    std::erase_if(Report.Patches, [&](const Patch &Read) {
      return Read.Line + LineSize > Arena.Begin && Read.Line < Arena.End;
    });
    if (std::vector<Patch> Stale = Judge.staleReads(Report.Patches); !Stale.empty())
      settleConflict(Stale);
  }
}

void Speculation::settleOldest() {
  Piece &Oldest = Pieces.front();
  if (std::vector<Patch> Stale = Judge.staleReads(Oldest.Result->Reads); !Stale.empty())
    return settleConflict(Stale);
  Audit.check(*Oldest.Result);
  if (Oldest.Head)
    Audit.checkSplit(*Oldest.Head, *Oldest.Result);
  constexpr const char *Entangled = "sets errno or uses a stream in both its head and its tail";
  if (!Judge.canCommit(*Oldest.Result)) {
    settleEnding();
  } else if (Oldest.Head && !Gate::canJoin(*Oldest.Head, *Oldest.Result)) {
    giveBack(Entangled);
  } else if (!Oldest.Split || Oldest.Head) {
    commitOldest();
  } else if (Asked.MasterComputes) {
    runTail(Oldest) ? commitOldest() : giveBack(Entangled);
  } else {
    noteSpan(Oldest, Activity::Committed);
    Oldest.Head = std::exchange(Oldest.Result, std::nullopt);
    Oldest.HeadArena = std::exchange(Oldest.Request.Arena, {});
    Endings.erase(std::exchange(Oldest.Request.Id, 0));
    Schedule.redo(Schedule.oldest());
  }
}

void Speculation::settleConflict(const std::vector<Patch> &Stale) {
  Piece &Oldest = Pieces.front();
  // No commit may have written them: `malloc` changes the headers of its blocks, for one.
  if (!Asked.MasterComputes || Stale.size() >= HotLines::MostAdded)
    Shared.Slaves.publish(Stale);
  Hot.add(Stale);
  if (!Oldest.Speculative || Oldest.Head) {
    if (std::exchange(Oldest.Retried, true))
      return giveBack("reads memory that changes outside the program's code");
    return redo(Schedule.oldest());
  }
  if (Oldest.Request.Suspect / LineSize == Stale.front().Line / LineSize ||
      std::popcount(Stale.front().Mask) <= int(sizeof(long)))
    Counts.noteConflict(Stale.front());

  // Later tasks were predicted along the same lines, so they fall with a guess.
  bool Guessed = intersect(Stale, Oldest.Predicted, anyValues) ||
                 (Oldest.Request.Forecast && Oldest.Request.Gap != 0 && Oldest.Forecast &&
                  intersect(Stale, *Oldest.Forecast, anyValues));
  scoreGuesses(!Guessed);
  bool Changed = Learnt.noteConflict(Loop, Stale);
  // Where a single iteration is all that may be lost, there is no time to learn.
  // A conflict on a few words, such as the best so far, may still be a rare one.
  constexpr size_t FewLines = 2;
  if (!Changed && Stale.size() > FewLines && !Shared.Config.forced() && !Asked.MasterComputes &&
      Known.PerIteration > Asked.Allowance && Known.OnSlaves.isLosing(Asked.Allowance))
    Over = Done.Lost = Done.Futile = true;
  // A tail that may need undoing needs a slave, and a master that waits for it.
  Over |= Asked.MasterComputes && Learnt.splits() && !Loop.plain_tail;
  if (Changed || Guessed || Learnt.waits())
    return dropFrom(Schedule.oldest());
  KnownStale = Stale;
  Position Next = Schedule.oldest() + 1;
  redo(Schedule.oldest());
  for (Position Where = Next; Where < Schedule.end(); ++Where) {
    const std::optional<TaskResult> &Result = pieceAt(Where).Result;
    if (Result && intersect(KnownStale, Result->Reads, sameValues))
      redo(Where);
    else if (std::optional<unsigned> Slave = Schedule.slaveOf(Where))
      Shared.Slaves.check(*Slave);
  }
}

void Speculation::settleEnding() {
  Piece &Oldest = Pieces.front();
  const TaskResult &Result = *Oldest.Result;
  if (Result.How == Outcome::NeedsArena && Result.Detail < LargestArena / 2 &&
      Oldest.Request.Arena.size() < LargestArena) {
    Learnt.ArenaSize = std::max(
        {Learnt.ArenaSize, SmallestArena, 4 * Oldest.Request.Arena.size(), 2 * Result.Detail});
    return redo(Schedule.oldest());
  }
  if (Result.How == Outcome::Overflow && Oldest.Count > 1) {
    Learnt.Sizer.noteOverflow(Oldest.Count);
    return dropFrom(Schedule.oldest());
  }
  // An overflow reports no reads, so it may come of a wrong guess.
  if (Result.How == Outcome::Overflow && Oldest.Speculative)
    return redo(Schedule.oldest());
  if (Result.How == Outcome::NeedsInput &&
      std::ranges::find(Asked.Inputs, Result.Detail) == Asked.Inputs.end()) {
    Done.WantedInput = Result.Detail;
    Over = true;
    return;
  }
  giveBack(Result.How == Outcome::Done ? "uses a stream or memory that slaves cannot" : Result.Why);
}

void Speculation::commitOldest() {
  Piece &Oldest = Pieces.front();
  const TaskResult &Main = Oldest.Head ? *Oldest.Head : *Oldest.Result;
  scoreGuesses(true);
  noteSpan(Oldest, Activity::Committed);
  Seconds Start = now();
  if (Oldest.Head)
    Judge.commit(*Oldest.Head, Oldest.HeadArena);
  Judge.commit(*Oldest.Result, Oldest.Request.Arena);
  Shared.Events.spend(Activity::DataMovement, now() - Start);
  Counts.LinesWritten += Main.Writes.size();
  LogSlots.erase(Oldest.LogSlot);
  LongestLog = std::max(LongestLog, Main.LogSize);
  Learnt.noteCommit(Oldest.Speculative);
  Learnt.Values.learn(Oldest.Watched, Main.History, Oldest.Request.Singles == Oldest.Count);
  if (Shared.Config.wantsCauses())
    Counts.noteWrites(Main.Writes);
  ++Counts.Committed;
  noteChildren(Shared.Counts, Main.Children);
  Counts.Ahead += Oldest.Speculative ? 1 : 0;
  Counts.Tails += Oldest.Split ? 1 : 0;
  KnownStale.clear();
  NextCheck = 0;

  Done.Exit = Main.Exit;
  Over |= Main.Exit != SPECC_UNFINISHED;
  // A task that left the loop does not tell after how many iterations.
  uint64_t Ran = Main.Begun;
  if (Main.Exit == SPECC_UNFINISHED)
    Learnt.Sizer.noteCommit(Ran, Main.Duration, Main.LogSize,
                            Main.Reads.size() + Main.Writes.size());
  else
    Ran = uint64_t(std::min(double(Ran), 1 + Main.Duration / Learnt.Sizer.expectedTime(1)));
  Done.Iterations += Ran;
  Counts.IterationsOnSlaves += Ran;
  Seconds Duration = Main.Duration;
  Pieces.pop_front();
  Schedule.retire();
  if (!Asked.MasterComputes)
    account(Ran, Duration);
}

/// A task on a wrong guess may run long or for ever. Once it is the oldest, what it
/// has read so far shows whether to go on waiting.
void Speculation::watchOldest() {
  std::optional<unsigned> Slave = Schedule.slaveOf(Schedule.oldest());
  const Piece &Oldest = Pieces.front();
  Seconds Expected = Learnt.Sizer.expectedTime(Oldest.Count);
  Seconds Now = now();
  bool IsNew = NextCheck == 0;
  if (!IsNew && Now < NextCheck)
    return;
  NextCheck = Now + std::clamp(2 * Expected + Idle, 2e-3, 1.0);
  if (Slave && (!IsNew || (Oldest.Speculative && !Oldest.Head && Learnt.conflictsAreCommon())))
    Shared.Slaves.check(*Slave);
}

void Speculation::account(uint64_t Iterations, Seconds Duration) {
  Seconds Now = now();
  Seconds Wall = Now - std::exchange(AccountedTo, Now);
  Idle = Iterations == 0 ? Idle + Wall : 0;
  SlaveTime += Duration;
  if (Known.Guessed)
    Overhead = 1;
  else if (Iterations != 0)
    Overhead =
        std::clamp(SlaveTime / (double(Done.Iterations) * Known.PerIteration), 1.0, Overhead);
  Known.OnSlaves.noteParallel(Iterations, Duration / Overhead, Wall);
  Shared.noteParallel(Counts, Wall, Duration / Overhead);
  // Slaves without a task wait for a value, or else the loop has run out.
  Shared.Events.spend(Draining || !Endings.empty() || Asked.Remaining == cutSoFar()
                          ? Activity::Imbalance
                          : Activity::Synchronization,
                      Wall * double(IdleSlaves));
  if (Shared.Config.forced())
    return;

  // Tasks in flight have yet to be credited.
  Seconds Pending = Learnt.Sizer.expectedTime(Pieces.empty() ? 1 : Pieces.front().Count);
  if (!Draining && (Learnt.waits() || Known.OnSlaves.isLosing(Asked.Allowance + 3 * Pending))) {
    Done.Lost = true;
    Done.Futile = Learnt.waits();
    Draining = true;
    DrainBy = Now + (Done.Iterations == 0 ? 0 : 2 * Pending);
  }
  Over |= Done.Lost && Now > DrainBy;
  // A poor gain may be none, if the sequential loop was timed on fresh memory.
  constexpr double PoorSpeedup = 1.3;
  Commits += Iterations != 0 ? 1 : 0;
  Done.Poor |= !Draining && Commits > 8 * Schedule.slaveCount() && !Shared.Slaves.isRemote() &&
               Now - StartedAt > Asked.Term / 25 &&
               SlaveTime / Overhead + Pending < PoorSpeedup * (Now - StartedAt);
  Draining |= Done.Poor || Now - StartedAt > Asked.Term;
}

/// Memory now holds what the oldest piece should have started from.
void Speculation::scoreGuesses(bool ForecastWasRight) {
  const Piece &Oldest = Pieces.front();
  bool ValuesWereRight = true;
  for (auto [Where, Made] : Oldest.Guesses) {
    bool Right = Shared.Space.contains(Where, sizeof Made.Value) &&
                 *pointerTo<uint32_t>(Where) == Made.Value;
    Counts.noteGuess(Made.By, Right);
    ValuesWereRight &= Right;
  }
  // A wrong value explains the conflict, and says nothing of the forecast.
  if (Oldest.Speculative && Learnt.forecasts() && (ValuesWereRight || ForecastWasRight))
    Counts.noteGuess(Predictor::Forecast, ForecastWasRight);
}

Seconds Speculation::noteSpan(const Piece &Subject, Activity What) {
  return noteTask(
      Shared.Events, Subject.Slave,
      {What, Asked.Block, 0, Subject.IssuedAt, Subject.Result ? Subject.FinishedAt : now()},
      Subject.Result);
}

void Speculation::discardAttempt(Piece &Subject) {
  if (Subject.Request.Id != 0)
    Counts.Failed += noteSpan(Subject, Activity::Squashed);
  Endings.erase(Subject.Request.Id);
  if (!Subject.Head)
    LogSlots.erase(std::exchange(Subject.LogSlot, 0));
  Counts.Squashed += std::exchange(Subject.Request.Id, 0) != 0 ? 1 : 0;
  if (Subject.Request.Arena.size() != 0)
    Shared.Space.noteChange();
  releaseArena(std::exchange(Subject.Request.Arena, {}));
  Subject.Result.reset();
}

void Speculation::redo(Position Where) {
  if (Asked.MasterComputes && pieceAt(Where).First == Done.Iterations)
    return takeOver();
  discardAttempt(pieceAt(Where));
  Schedule.redo(Where);
}

void Speculation::dropFrom(Position Where) {
  for (; Schedule.oldest() + Pieces.size() > Where; Pieces.pop_back()) {
    discardAttempt(Pieces.back());
    releaseArena(Pieces.back().HeadArena);
    Shared.Space.noteChange();
    LogSlots.erase(Pieces.back().LogSlot);
  }
  Schedule.dropFrom(Where);
  KnownStale.clear();
}

void Speculation::giveBack(const std::string &Why) {
  ++Counts.Endings[Why];
  Done.GivenBack = Pieces.front().Count;
  Learnt.Sizer.noteConflict();
  Over = true;
}

} // namespace specc
