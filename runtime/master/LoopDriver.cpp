// What happens when the hook of a loop enters the runtime.
//
// The driver runs the loop through its native task, in timed chunks that double in
// length. Between chunks it asks whether the rest would pay in place or on slaves,
// so a loop goes parallel in mid-course, with no profiling run. On leaving, it sets
// the hook's countdown so that short loops are seldom looked at.
#include "inplace/Sweep.h"
#include "master/Speculation.h"
#include "platform/Buffering.h"
#include "platform/Image.h"

#include "master/Drivers.h"
#include "master/Lookahead.h"
#include "master/Outputs.h"
#include <algorithm>
#include <bit>
#include <climits>
#include <clocale>
#include <sys/single_threaded.h>

namespace specc {
namespace {

constexpr Seconds LongestChunk = 1e-3;
/// The time between looks at a short loop.
constexpr Seconds QuietTime = 2e-3;

/// The least remaining time for which a sweep can pay.
constexpr Seconds ShortestSweep = 60e-6;

/// Signal handlers wait for a sweep.
constexpr Seconds LongestSweep = 0.5;

/// The part of the whole run that may go to a failed attempt.
constexpr double TrialShare = 0.005;
constexpr unsigned EntriesPerSample = 16;

class LoopDriver {
public:
  LoopDriver(Runtime &Shared, unsigned Block, char *Frame, long Trips, LoopRecord &Record,
             ProgramState &State)
      : Shared(Shared), Block(Block), Loop(specc_program_v1.blocks[Block]), Frame(Frame),
        Trips(std::max(Trips, 0L)), Record(Record), Known(Record.Depths[Record.Active.size() - 1]),
        State(State) {}

  int runWherePays();
  int runForced();

private:
  std::optional<uint64_t> remaining() const {
    return Done < Trips ? std::optional(Trips - Done) : std::nullopt;
  }
  /// A loop of unknown length is taken to be half done.
  uint64_t expectedIterations() const;
  Seconds expectedTime() const { return double(expectedIterations()) * Known.PerIteration; }
  Seconds expectedRunTime() const { return now() - Shared.StartedAt + expectedTime(); }

  /// Slaves start cold, and must first fault in or fetch the pages that they use.
  Seconds allowance() const {
    return (Shared.Slaves.isRemote() ? 100e-3
            : Computes               ? 1e-3
                                     : 10e-3) +
           TrialShare * expectedRunTime();
  }

  bool usesTiles() const { return Loop.tiled && Known.TilesPay.value_or(true); }
  bool canSweep() const;
  bool canSpeculate() const;
  bool canCompute() const;
  double innerSpeedup() const {
    return NativeWall == 0 ? 1 : (NativeWall - InnerWall + InnerWork) / NativeWall;
  }
  bool wantsSlaves() const;
  bool innerLoopsSuffice() const;

  void runNatively(uint64_t Count);
  bool runInPlace(uint64_t Count, uint64_t Chunks);
  bool tryInPlace();
  void keepOnlyStandardInput();
  RegionResult speculate();
  void trySlaves();
  bool isBestLeftAlone() const;
  void setCountdown() const;

  Runtime &Shared;
  unsigned Block;
  const specc_block &Loop;
  char *Frame;
  uint64_t Trips;
  LoopRecord &Record;
  Profile &Known;
  ProgramState &State;

  int Exit = SPECC_UNFINISHED;
  uint64_t Done = 0;
  Seconds StartedAt = now();
  bool NearsExit = false;
  /// In its last region.
  bool Computes = false;
  std::array<Address, HiddenState::MostStreams> Inputs{};
  size_t InputCount = 0;
  Seconds Term = 1;
  /// In the profiler's tree.
  size_t Level = Shared.Sequential ? Shared.Sequential->enter(Block, Trips) : 0;
  /// Of the native chunks: their time, and the parallel stretches inside them.
  Seconds NativeWall = 0;
  Seconds InnerWall = 0;
  Seconds InnerWork = 0;
};

// The program's code may jump out past a driver.
static_assert(std::is_trivially_destructible_v<LoopDriver>);

uint64_t LoopDriver::expectedIterations() const {
  if (Done <= Trips && Trips != 0)
    return Trips - Done;
  return std::max(Done, Known.LastLength - std::min(Done, Known.LastLength));
}

bool LoopDriver::canSweep() const {
  return Loop.in_place && !NearsExit && Known.Advice.Run != Hint::Placement::Sequential &&
         Shared.canUseWorkers(State);
}

bool LoopDriver::canSpeculate() const {
  return Loop.tracked && Known.Advice.Run <= Hint::Placement::Slaves &&
         Shared.Config.Mode != Policy::NoSpeculation && Shared.canUseSlaves(State) &&
         !Lookahead::holdsSlaves(Shared);
}

/// Whether the master can run iterations while slaves run others. Tasks must know their place in an
/// input, and a handler or a stream's callback could do anything. A sequence has looked for
/// handlers before it set its own.
bool LoopDriver::canCompute() const {
  return !Shared.Slaves.isRemote() && Shared.Config.Mode != Policy::Always &&
         !Record.PeeksAtInput &&
         std::ranges::all_of(std::span(Inputs).first(InputCount), Streams::canFollow) &&
         (Loop.plain_tail || !Known.Learnt.splits()) &&
         (!Shared.Open.empty() || !programHandlesSignals()) &&
         !image().OpensMemoryStreams && std::ranges::all_of(openStreams(), isPlainFile);
}

/// Trying this loop would take the cores from loops inside it that use them well.
bool LoopDriver::innerLoopsSuffice() const {
  constexpr double GoodEfficiency = 0.7;
  double Speedup = innerSpeedup();
  return !Record.Recursive && InnerWall > NativeWall / 2 &&
         (Speedup > GoodEfficiency * Shared.Config.Slaves ||
          Known.PerIteration * Speedup > 4 * TrialShare * expectedRunTime());
}

bool LoopDriver::wantsSlaves() const {
  // Tracking costs an innermost loop more than this.
  constexpr Seconds ShortestIteration = 15e-9;
  bool Promising = Known.Paid.value_or(Loop.doubtful == 0 && Loop.innermost == 0);
  // The first iterations are slowed by page faults.
  constexpr Seconds ShortestTiming = 0.3e-3;
  if ((Known.Timed < ShortestTiming && !Known.Guessed) || expectedIterations() < 2 ||
      Known.PerIteration < ShortestIteration ||
      expectedTime() < (Shared.Slaves.isRemote() ? ShortestRemoteRegion : ShortestLocalRegion) ||
      !canSpeculate() || innerLoopsSuffice() || (!Promising && now() < Shared.TimingUntil))
    return false;
  bool Beside = canCompute();
  if (!Beside && now() + expectedTime() / 2 < Shared.GraceEnds)
    return false;
  Seconds Start = Shared.Slaves.costOfStarting();
  // A master that waits loses a few iterations with each failure.
  Seconds AtRisk = Start + (Beside || !Known.Paid.has_value() ? 0 : 3 * Known.PerIteration);
  return Promising ? Start < expectedTime() / 4 || Start < 0.02 * expectedRunTime()
                   : Shared.canAffordTrial(expectedRunTime(), AtRisk);
}

void LoopDriver::runNatively(uint64_t Count) {
  // Entries of this same loop further down are worth a look if iterations are long.
  if (Loop.compares_trips == 0 && !Shared.Config.forced() &&
      (Known.PerIteration == 0 || Known.PerIteration > LongestChunk))
    specc_countdown[Block] = 0;
  Seconds WallBefore = Shared.ParallelWall;
  Seconds WorkBefore = Shared.ParallelWork;
  Seconds Start = now();
  Seconds OuterTiming = Shared.TimingUntil;
  Seconds LostBefore = Shared.LostInTrials + Shared.LostInPlace;
  if (Known.Paid.value_or(false))
    Shared.TimingUntil = Start + LongestChunk + 2 * double(Count) * Known.PerIteration;
  Exit = Shared.runProgram(Loop.native, Frame, Count, State);
  Shared.TimingUntil = OuterTiming;
  Seconds Wall = now() - Start;
  NativeWall += Wall;
  Known.Timed += Wall;
  InnerWall += Shared.ParallelWall - WallBefore;
  InnerWork += Shared.ParallelWork - WorkBefore;

  if (Exit != SPECC_UNFINISHED)
    Count = std::min(Count, remaining().value_or(0));
  Done += Count;
  if (Shared.Sequential)
    Shared.Sequential->note(Level, {Count, Wall});
  if (Count == 0)
    return;
  // Failed trials of the loops inside it are no part of its own time.
  Wall = std::max(Wall - (Shared.LostInTrials + Shared.LostInPlace - LostBefore), Wall / 100);
  // Longer chunks say more.
  double Weight = std::exchange(Known.Guessed, false) || Known.PerIteration == 0
                      ? 1
                      : std::clamp(Wall / LongestChunk, 0.1, 0.5);
  Known.PerIteration += Weight * (Wall / double(Count) - Known.PerIteration);
  Known.InPlace.noteSequential(Count, Wall);
  Known.OnSlaves.noteSequential(Count, Wall);
}

bool LoopDriver::runInPlace(uint64_t Count, uint64_t Chunks) {
  Shared.Workers.grow(Shared.Config.Slaves);
  Seconds Start = now();
  SweepResult Swept;
  {
    BlockedSignals Deferred = BlockedSignals::handled(QuietTime);
    Swept = sweep(Shared.Workers, Loop, usesTiles() ? Loop.tiled : Loop.in_place, Frame, Count,
                  std::min<uint64_t>({Chunks, Count, Pool::MostChunks}), State);
  }
  Seconds Wall = now() - Start;
  Done += Swept.Iterations;
  NearsExit = Swept.NearsExit;
  Shared.Counts[Block].IterationsInPlace += Swept.Iterations;

  if (usesTiles() && !Known.TilesPay && Swept.Iterations != 0 && !Shared.Config.forced()) {
    Known.TilesPay = Swept.Work < double(Swept.Iterations) * Known.PerIteration;
    if (!*Known.TilesPay)
      return true;
  }
  // Workers that wait for memory are busy, too, so their time is only a bound.
  Seconds Work = std::min(Swept.Work, double(Swept.Iterations) * Known.PerIteration);
  // One slow sweep after a good one is likely to be another process's doing.
  Known.InPlace.noteParallel(Swept.Iterations, Work, Known.SweepPaid ? std::min(Wall, Work) : Wall);
  Shared.noteInPlace(Block, Shared.Counts[Block], Start, Wall, Work, Swept.Work);
  Known.SweepPaid = Swept.Refuted != 0 ? Known.SweepPaid : Work > Wall;
  Shared.LostInPlace += std::max(Wall - Work, 0.0);
  // A single iteration may be in the way, such as that of the pivot's row.
  constexpr unsigned MostRefutations = 4;
  Known.Refutations = Swept.Refuted != 0      ? Known.Refutations + 1
                      : Swept.Iterations != 0 ? 0
                                              : Known.Refutations;
  if (Swept.Refuted != 0 && Known.Refutations <= MostRefutations && !Shared.Config.forced()) {
    runNatively(Swept.Refuted);
    return true;
  }
  if (Swept.Refuted != 0 || Known.InPlace.isLosing(LongestChunk))
    Known.InPlace.suspend(now(), Swept.Refuted != 0);
  if (Swept.Iterations != 0)
    Known.PerIteration = Swept.Work / double(Swept.Iterations);
  return Swept.Iterations != 0;
}

bool LoopDriver::tryInPlace() {
  constexpr Seconds ChunkTime = 40e-6;
  constexpr double MostChunksEach = 16;
  unsigned Workers = Shared.Config.Slaves;
  if (expectedTime() < ShortestSweep || expectedIterations() < 2 ||
      now() < Known.InPlace.resumesAt() || !canSweep())
    return false;
  Known.InPlace.resume();
  auto Count = uint64_t(std::min(double(expectedIterations()),
                                 Workers * std::max(LongestSweep / Known.PerIteration, 4.0)));
  // Tiles need long chunks, and their first sweep is a trial.
  if (usesTiles() && !Known.TilesPay)
    return runInPlace(
        std::min(expectedIterations(), std::max(expectedIterations() / 8, 16 * uint64_t(Workers))),
        Workers);
  if (usesTiles())
    return runInPlace(Count, 3 * uint64_t(Workers));
  // The inspector's time is lost if it refutes the sweep, and may be far longer than short
  // iterations.
  if (Seconds Trial = Known.PerIteration < ChunkTime ? LongestChunk / 2 : 30 * LongestChunk;
      !Known.SweepPaid)
    Count = std::min(Count, std::max(uint64_t(Trial / Known.PerIteration), 16 * uint64_t(Workers)));
  double Each = double(Count) * Known.PerIteration / Workers / ChunkTime;
  return runInPlace(Count, Workers * uint64_t(std::clamp(Each, 1.0, MostChunksEach)));
}

/// The master may have closed any other stream.
void LoopDriver::keepOnlyStandardInput() {
  InputCount = std::remove_if(Inputs.begin(), Inputs.begin() + InputCount,
                              [](Address Stream) { return Stream != addressOf(stdin); }) -
               Inputs.begin();
}

RegionResult LoopDriver::speculate() {
  Computes = canCompute();
  RegionRequest Asked{Block,
                      Done,
                      Frame,
                      remaining(),
                      std::span(Inputs).first(InputCount),
                      allowance(),
                      std::max(Term, 200 * Known.PerIteration),
                      Computes};
  RegionResult Result = Speculation(Shared, Known, State, Asked).run();
  Exit = Result.Exit;
  Done += Result.Iterations;
  Record.PeeksAtInput |= Result.PeeksAtInput;
  if (Result.Interrupted)
    keepOnlyStandardInput();
  if (Result.WantedInput != 0 && InputCount < Inputs.size())
    Inputs[InputCount++] = Result.WantedInput;
  else if (Result.WantedInput != 0)
    Result.GivenBack = 1;
  if (Result.GivenBack != 0 && Exit == SPECC_UNFINISHED) {
    runNatively(Result.GivenBack);
    keepOnlyStandardInput();
  }
  return Result;
}

void LoopDriver::trySlaves() {
  if (now() < Known.OnSlaves.resumesAt() || !wantsSlaves() ||
      !Shared.Slaves.ready(Known.Guessed ? std::min(Known.PerIteration / 2, 20e-3)
                                         : Known.PerIteration / 2))
    return;
  Known.OnSlaves.resume(std::max(canCompute() ? innerSpeedup() : 1, Payoff::UsualRival));
  Seconds Start = now();
  Seconds WorkBefore = Shared.ParallelWork;
  Seconds NativeBefore = NativeWall;
  RegionResult Result;
  do
    Result = speculate();
  while (Exit == SPECC_UNFINISHED && Result.WantedInput != 0 && Result.GivenBack == 0);
  InputCount = std::min<size_t>(InputCount, Inputs[0] == addressOf(stdin) ? 1 : 0);
  Seconds Loss = (now() - Start) - (NativeWall - NativeBefore) - (Shared.ParallelWork - WorkBefore);
  Shared.LostInTrials += std::max(Loss, 0.0);
  // One bad stretch does not undo many good ones.
  Known.RecentGain = Known.RecentGain / 2 - Loss;
  if (!Result.Poor || Result.Lost)
    Known.Paid = Known.RecentGain > 0;
  Term *= Result.GivenBack == 0 ? 2 : 1;
  if (Result.Lost || Known.OnSlaves.isLosing(allowance()))
    Known.OnSlaves.suspend(now(), Result.Futile || Result.GivenBack != 0);
  Known.Learnt.tryAgain();
}

/// The original loop may be much faster than its native task, so it gets back what is left once no
/// attempt is due. A nest is kept unless a whole entry was short, since its iterations may change.
bool LoopDriver::isBestLeftAlone() const {
  constexpr Seconds LongNest = 50e-3;

  bool Short = Known.LastWhole != 0 && std::max(Known.LastWhole, expectedTime()) < LongNest &&
               Trips <= 2 * Known.LastLength && Known.Entries % EntriesPerSample != 0;
  return !Shared.Sequential && Done != 0 && Trips != 0 && (Loop.innermost != 0 || Short) &&
         !(Known.OnSlaves.resumesAt() < now() + expectedTime() && wantsSlaves());
}

void LoopDriver::setCountdown() const {
  Seconds Whole = std::max(now() - StartedAt, double(Trips) * Known.PerIteration);
  Seconds Shortest = Loop.in_place ? ShortestSweep : ShortestLocalRegion / 4;
  double Countdown = 0;
  if (Loop.compares_trips != 0)
    Countdown = Whole > Shortest ? double(specc_countdown[Block]) : 1.5 * double(Trips);
  else if (Whole < Shortest)
    Countdown = QuietTime / std::max(Whole, 1e-8) * double(std::max<uint64_t>(Trips, 1));
  specc_countdown[Block] = long(std::min(Countdown, double(Never)));
}

int LoopDriver::runWherePays() {

  // Sweeps follow one another without a sequential chunk, but now and then one
  // keeps the comparison honest.
  bool Measured = Known.PerIteration != 0 && ++Known.Entries % EntriesPerSample != 0;
  for (uint64_t Chunk = Loop.innermost ? 256 : 1; Exit == SPECC_UNFINISHED;) {
    showProgress(Shared, Block, Done, Trips);
    if (Shared.Sequential)
      Shared.Sequential->sample(
          Shared, {Block, Frame, Level, expectedIterations(), Known.PerIteration}, State);
    if (Measured && !Known.Guessed && tryInPlace())
      continue;
    if (Measured && (Done != 0 || Known.Guessed))
      trySlaves();
    if (Exit != SPECC_UNFINISHED || (Measured && isBestLeftAlone()))
      break;
    Seconds Before = NativeWall;
    runNatively(Chunk);
    Measured = true;
    if (NativeWall - Before < LongestChunk / 2)
      Chunk *= NativeWall - Before < LongestChunk / 100 ? 4 : 2;
    else if (NativeWall - Before > 4 * LongestChunk)
      Chunk = std::max<uint64_t>(Chunk / 4, 1);
  }
  if (Shared.Sequential)
    Shared.Sequential->leave(Level);
  Known.LastLength = Exit == SPECC_UNFINISHED ? Trips : Done;
  if (Exit != SPECC_UNFINISHED)
    Known.LastWhole = now() - StartedAt;
  setCountdown();
  if (Shared.Sequential && Record.Active.size() == 1)
    Shared.Sequential->skipEntries(Block, Trips);
  return Exit;
}

std::unique_ptr<LoopRecord> makeRecord(const Runtime &Shared, const specc_block &Loop) {
  auto Record = std::make_unique<LoopRecord>();
  const Hint &Advice = Shared.Advice.find("loop", Loop.location);
  for (Profile &Known : Record->Depths) {
    Known.Advice = Advice;
    Known.Learnt.Sizer.Hinted = Advice.TaskTime;
    Known.Learnt.startWith(Advice.Forecast && Loop.forecast, Advice.Tail && Loop.tail);
  }
  if (Profile &Top = Record->Depths.front();
      Advice.Run == Hint::Placement::Slaves && !Shared.Sequential) {
    Top.Paid = true;
    Top.PerIteration = Advice.IterationTime;
    Top.Guessed = Advice.IterationTime != 0;
  }
  return Record;
}

int LoopDriver::runForced() {
  constexpr uint64_t AlwaysEntered = 8;
  constexpr Seconds StartPatience = 60;
  // Later entries are taken ever more seldom. Hooks count in trips.
  ++Known.Entries;
  bool Taken = Known.Entries <= AlwaysEntered || std::has_single_bit(Known.Entries);
  if (Known.Entries > AlwaysEntered * AlwaysEntered)
    specc_countdown[Block] =
        Loop.compares_trips != 0 ? long(Trips) : long(Known.Entries * Known.Entries * (Trips + 1));
  if (!Taken)
    return SPECC_UNFINISHED;
  if (canSweep() && Trips >= 2)
    runInPlace(Trips, 4 * uint64_t(Shared.Config.Slaves));
  Known.PerIteration = Known.PerIteration == 0 ? 1e-6 : Known.PerIteration;
  if (Known.Entries == 1)
    Lookahead::awaitSlaves(Shared);
  while (Exit == SPECC_UNFINISHED && canSpeculate() && Shared.Slaves.ready(StartPatience)) {
    RegionResult Result;
    if (Done != Trips || Trips == 0)
      Result = speculate();
    // The loop's last test, or what a signal or a lost slave cut short.
    if (Exit == SPECC_UNFINISHED && Result.GivenBack == 0 && Result.WantedInput == 0) {
      InputCount = 0;
      runNatively(1);
    }
    Known.Learnt.tryAgain();
  }
  return Exit;
}

} // namespace

int driveLoop(Runtime &Shared, unsigned Block, char *Frame, long Trips, ProgramState &State) {
  std::unique_ptr<LoopRecord> &Record = Shared.Loops[Block];
  if (!Record)
    Record = makeRecord(Shared, specc_program_v1.blocks[Block]);
  std::erase_if(Record->Active, [&](Address Outer) { return Outer <= addressOf(Frame); });
  size_t Depth = Record->Active.size();
  Record->Recursive |= Depth != 0;
  if (Depth >= LoopRecord::MostDepths) {
    constexpr long QuietEntries = 100'000;
    specc_countdown[Block] = QuietEntries * std::clamp(Trips, 1L, 1L << 30);
    return SPECC_UNFINISHED;
  }
  Record->Active.push_back(addressOf(Frame));
  if (Depth == 0)
    Record->EnteredAt = now();
  LoopDriver Driver(Shared, Block, Frame, Trips, *Record, State);
  int Exit = Shared.Config.forced() ? Driver.runForced() : Driver.runWherePays();
  Record->Active.resize(std::min(Depth, Record->Active.size()));
  if (Depth == 0)
    Shared.Counts[Block].Wall +=
        (now() - Record->EnteredAt) * (Shared.Sequential ? Shared.Sequential->weightOf(Block) : 1);
  return Exit;
}

} // namespace specc
