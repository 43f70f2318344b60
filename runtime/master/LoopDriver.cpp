// What happens when the hook of a loop enters the runtime.
//
// The driver does what the policy decides, and tells it the outcome. Sequential iterations run
// through the loop's native task in timed chunks, so a loop goes parallel in mid-course, with no
// profiling run.
#include "inplace/Tiles.h"
#include "inplace/Wavefront.h"
#include "master/Drivers.h"
#include "master/Outputs.h"
#include "master/ProgramLoop.h"
#include "master/ProvenLoop.h"
#include "master/TeamLoop.h"
#include "platform/Buffering.h"
#include "platform/Image.h"

#include <algorithm>
#include <bit>

namespace specc {
namespace {

constexpr Seconds ForcedStartPatience = 60;

class LoopDriver final : Circumstances {
public:
  LoopDriver(Runtime &Shared, unsigned Block, char *Frame, long Trips, LoopRecord &Record,
             ProgramState &State)
      : Shared(Shared), Block(Block), Loop(specc_program_v1.blocks[Block]), Frame(Frame),
        Trips(std::max(Trips, 0L)), Record(Record), Known(Record.Depths[Record.Active.size() - 1]),
        State(State) {}

  int runWherePays();
  int runForced();

private:
  bool canSweep() const override;
  bool canSpeculate() const override;
  bool canMasterCompute() const override;
  bool canFormTeam() const override;
  Seconds costOfStarting() const override { return Shared.Slaves.costOfStarting(); }

  void runSequentially(uint64_t Count);
  uint64_t runInPlace(const Decision &Sweep);
  RegionOutcome runOnSlaves(RegionTerms Terms);
  RegionOutcome runInTeam(uint64_t Most);
  void runInForcedTeams();
  void keepOnlyStandardInput();

  Runtime &Shared;
  unsigned Block;
  const specc_block &Loop;
  char *Frame;
  uint64_t Trips;
  LoopRecord &Record;
  LoopHistory &Known;
  ProgramState &State;
  LoopPolicy Choice{Shared.Loops, Known, Trips, now()};

  int Exit = SPECC_UNFINISHED;
  std::array<Address, HiddenState::MostStreams> Inputs{};
  size_t InputCount = 0;
  /// In the profiler's tree.
  size_t Level = Shared.Sequential ? Shared.Sequential->enter(Block, Trips) : 0;
};

// The program's code may jump out past a driver.
static_assert(std::is_trivially_destructible_v<LoopDriver>);

bool LoopDriver::canSweep() const {
  return Known.Loop.runsInPlace() && Shared.canUseWorkers(State);
}

bool LoopDriver::canSpeculate() const {
  return Known.Loop.Speculates && Shared.canUseSlaves(State) && !Shared.Sequences.holdSlaves();
}

/// Tasks must know their place in an input, and a handler or a stream's callback could do anything.
/// A sequence has looked for handlers before it set its own.
bool LoopDriver::canMasterCompute() const {
  bool HasOtherWork = Shared.Slaves.isRemote() &&
                      (ProvenLoop::isCandidate(Shared.Slaves, Loop, Known) ||
                       !computesBesideRemoteSlaves(Known.PerIteration, Shared.Config.Slaves,
                                                   Known.Learnt.forecasts()));
  return !HasOtherWork && Shared.Config.Mode != Policy::Always && !Record.PeeksAtInput &&
         std::ranges::all_of(std::span(Inputs).first(InputCount), Streams::canFollow) &&
         (!Shared.Sequences.Open.empty() || !programHandlesSignals()) &&
         !image().OpensMemoryStreams && std::ranges::all_of(openStreams(), isPlainFile);
}

/// A handler would have to wait for the next checkpoint.
bool LoopDriver::canFormTeam() const {
  return Known.Loop.Leads && canSpeculate() && !programHandlesSignals() &&
         Shared.Slaves.ready(Shared.Config.forced() ? ForcedStartPatience : 0) &&
         Shared.Slaves.haveAllAnswered() && Shared.Slaves.Schedule.slaveCount() >= 2;
}

void LoopDriver::runSequentially(uint64_t Count) {
  if (Loop.compares_trips == 0 && !Shared.Config.forced() && Choice.hasLongIterations())
    specc_countdown[Block] = 0;
  Seconds Faults = faultTime();
  Seconds Start = now();
  Choice.beginSequential(Start, Count);
  bool Unhooks = Loop.unhooked && (Loop.holds_hooks == 0 || Choice.unhooks());
  Exit = State.run(Unhooks ? Loop.unhooked : Loop.native, Frame, Count);
  Seconds End = now();
  Count = Choice.endSequential(End, Count, Exit != SPECC_UNFINISHED, faultTime() - Faults);
  keepOnlyStandardInput();
  if (Shared.Sequential)
    Shared.Sequential->note(Level, {Count, End - Start});
}

uint64_t LoopDriver::runInPlace(const Decision &Sweep) {
  // Asking which signals have handlers costs more than a short sweep.
  constexpr Seconds HandlersAge = 2e-3;
  Shared.Workers.grow(Shared.Config.Slaves);
  Seconds Start = now();
  SweepOutcome Swept;
  {
    BlockedSignals Deferred = BlockedSignals::handled(HandlersAge);
    auto Chunks = unsigned(std::min<uint64_t>({Sweep.Chunks, Sweep.Count, Pool::MostChunks}));
    if (Sweep.Next == Decision::Wavefront)
      Swept = runWavefront(Shared.Workers, Loop, Frame,
                           {Sweep.Count, Shared.Config.Slaves, Known.PerIteration}, State);
    else if (Sweep.Next == Decision::Tiled)
      Swept = runTiled(Shared.Workers, Loop, Frame, Sweep.Count, Chunks, State);
    else
      Swept = sweep(Shared.Workers, Loop, Loop.in_place, Frame, Sweep.Count, Chunks, State);
  }
  Seconds End = now();
  Seconds Work = Sweep.Next == Decision::InPlace
                     ? Choice.noteSweep(End, End - Start, Swept)
                     : Choice.noteReordered(End, End - Start, Sweep, Swept);
  Shared.Books.Blocks[Block].IterationsInPlace += Swept.Iterations;
  Shared.Books.noteInPlace(Block, Shared.Config.Slaves, Start, End - Start, Work, Swept.Work);
  return Swept.Iterations;
}

/// The master may have closed any other stream.
void LoopDriver::keepOnlyStandardInput() {
  InputCount = std::remove_if(Inputs.begin(), Inputs.begin() + InputCount,
                              [](Address Stream) { return Stream != addressOf(stdin); }) -
               Inputs.begin();
}

/// A region starts again if it has only learnt how it must run.
RegionOutcome LoopDriver::runOnSlaves(RegionTerms Terms) {
  RegionOutcome Total;
  for (bool Again = true; Again; Terms.MasterComputes = Again && canMasterCompute()) {
    std::optional<uint64_t> Remaining = Choice.remaining();
    if (Remaining)
      Remaining = *Remaining - std::min(*Remaining, Total.Iterations);
    ProgramLoop Running(Shared.Slaves, Shared.Mischief, Shared.Books, Known,
                        {Frame, State, std::span(Inputs).first(InputCount), Record.Hot,
                         Known.Advice.Enabled.value_or(Shared.Config.Enabled)},
                        {Block, Choice.done() + Total.Iterations, Remaining, Terms,
                         Shared.Slaves.isRemote(), Shared.Config.forced(), Shared.Config.Submasters,
                         Shared.Config.wantsCauses()});
    RegionResult Result = Running.run();
    Exit = Result.Exit;
    Total = {Total.Iterations + Result.Outcome.Iterations,
             Total.Wall + Result.Outcome.Wall,
             Total.Work + Result.Outcome.Work,
             Result.Outcome.Ending,
             Result.Outcome.GivenBack,
             Result.Outcome.Leftover};
    Record.PeeksAtInput |= Running.peeksAtInput();
    if (Running.wasInterrupted())
      keepOnlyStandardInput();
    Again = Result.WantedInput != 0 && InputCount < Inputs.size();
    if (Again)
      Inputs[InputCount++] = Result.WantedInput;
    else if (Result.WantedInput != 0)
      Total.GivenBack = 1;
  }
  keepOnlyStandardInput();
  return Total;
}

RegionOutcome LoopDriver::runInTeam(uint64_t Most) {
  RegionResult Result = TeamLoop(Shared.Slaves, Shared.Mischief, Shared.Books, Known, State,
                                 {.Block = Block, .Forced = Shared.Config.forced()})
                            .run(Frame, Most);
  Exit = Result.Exit;
  Choice.noteTeam(now(), Result.Outcome);
  return Result.Outcome;
}

int LoopDriver::runWherePays() {
  for (bool Driven = true; Driven && Exit == SPECC_UNFINISHED;) {
    showProgress(Block, Choice.done(), Trips);
    if (Shared.Sequential)
      Shared.Sequential->sample(
          Shared, {Block, Frame, Level, Choice.expectedIterations(), Known.PerIteration}, State);
    Seconds Start = now();
    Decision Made = Choice.decide(Start, *this);
    switch (Made.Next) {
    case Decision::Sequential:
      runSequentially(Made.Count);
      break;
    case Decision::InPlace:
    case Decision::Tiled:
    case Decision::Wavefront:
      runInPlace(Made);
      break;
    case Decision::OnSlaves: {
      Seconds Patience = std::min(Known.PerIteration / 2, Known.Guessed ? 20e-3 : 1e9);
      RegionOutcome Region =
          Shared.Slaves.ready(Patience) ? runOnSlaves(Made.Terms) : RegionOutcome();
      // Deciding, and setting up and ending a region, are a good part of a short one.
      if (Region.Wall != 0)
        Known.noteStep(Region, 0, 0, now() - Start - Region.Wall);
      Shared.Books.Blocks[Block].Setup += now() - Start - Region.Wall;
      Choice.noteRegion(now(), Region);
      break;
    }
    case Decision::InTeam:
      runInTeam(UINT64_MAX);
      break;
    case Decision::Original:
      Driven = false;
    }
  }
  if (Shared.Sequential)
    Shared.Sequential->leave(Level);
  specc_countdown[Block] = Choice.leave(now(), Exit != SPECC_UNFINISHED, specc_countdown[Block]);
  if (Shared.Sequential && Record.Active.size() == 1)
    Shared.Sequential->skipEntries(Block, Trips);
  return Exit;
}

/// Their terms double, so that each loop meets checkpoints. One that sweeps nothing is the last.
void LoopDriver::runInForcedTeams() {
  for (uint64_t Most = 2; Exit == SPECC_UNFINISHED && canFormTeam(); Most *= 2) {
    RegionOutcome Term = runInTeam(Most);
    bool TriesAgain = Term.Iterations == 0 && Term.Ending == Standing::Paying;
    if (Term.Iterations != Most && !TriesAgain)
      return;
  }
}

int LoopDriver::runForced() {
  constexpr uint64_t AlwaysEntered = 8;
  // Later entries are taken ever more seldom. Hooks count in trips.
  if (Known.Entries > AlwaysEntered * AlwaysEntered)
    specc_countdown[Block] =
        Loop.compares_trips != 0 ? long(Trips) : long(Known.Entries * Known.Entries * (Trips + 1));
  if (Known.Entries > AlwaysEntered && !std::has_single_bit(Known.Entries))
    return SPECC_UNFINISHED;
  Known.PerIteration = Known.PerIteration == 0 ? 1e-6 : Known.PerIteration;
  if (canSweep() && Trips >= 2) {
    const LoopHistory::Traits &Has = Known.Loop;
    uint64_t Ran = Has.Sweeps ? runInPlace({Has.HasTiles ? Decision::Tiled : Decision::InPlace,
                                            Trips, 4 * uint64_t(Shared.Config.Slaves)})
                              : 0;
    if (Ran == 0 && Has.HasTiles)
      Ran = runInPlace({Decision::Tiled, Has.HasWavefront ? Trips / 2 : Trips});
    if (Has.HasWavefront && Choice.done() < Trips && (Ran == 0 || Has.HasTiles))
      runInPlace({Decision::Wavefront, Trips - Choice.done()});
  }
  if (Known.Entries == 1)
    Shared.Sequences.awaitSlaves();
  if (Loop.doubtful != 0 || Loop.wavefront)
    runInForcedTeams();
  while (Exit == SPECC_UNFINISHED && canSpeculate() && Shared.Slaves.ready(ForcedStartPatience)) {
    RegionOutcome Region;
    if (Choice.done() != Trips || Trips == 0)
      Region = runOnSlaves({canMasterCompute()});
    Choice.noteRegion(now(), Region);
    // At least the loop's last test, or what a signal or a lost slave cut short.
    if (Exit == SPECC_UNFINISHED)
      runSequentially(std::max<uint64_t>({Region.GivenBack, Region.Leftover, 1}));
  }
  if (Exit == SPECC_UNFINISHED && Loop.compares_trips != 0)
    runSequentially(Never);
  return Exit;
}

std::unique_ptr<LoopRecord> makeRecord(const Runtime &Shared, const specc_block &Loop) {
  auto Record = std::make_unique<LoopRecord>();
  const Hint &Advice = Shared.Advice.find("loop", Loop.location);
  for (LoopHistory &Known : Record->Depths) {
    Known.Loop = {.Speculates = Loop.tracked && Advice.Run <= Hint::Placement::Slaves &&
                                Shared.Config.Mode != Policy::NoSpeculation,
                  .Doubtful = Loop.doubtful != 0,
                  .Innermost = Loop.innermost != 0,
                  .Sweeps = Loop.in_place && Advice.Run != Hint::Placement::Sequential,
                  .HasTiles = Loop.tiled && Advice.Run != Hint::Placement::Sequential,
                  .HasWavefront = Loop.wavefront && Advice.Run != Hint::Placement::Sequential,
                  .ComparesTrips = Loop.compares_trips != 0,
                  .Unhooks = Loop.unhooked && Loop.holds_hooks != 0 && !Shared.Config.forced(),
                  .Leads = Loop.delegating && Shared.Slaves.takesUntrackedTasks()};
    Known.Advice = Advice;
    Known.Learnt.Sizer.Hinted = Advice.TaskTime;
    Known.Learnt.startWith(Advice.Forecast && Loop.forecast, Advice.Tail && Loop.tail);
  }
  if (LoopHistory &Top = Record->Depths.front();
      Advice.Run == Hint::Placement::Slaves && !Shared.Sequential) {
    Top.Paid = true;
    Top.PerIteration = Advice.IterationTime;
    Top.Guessed = Advice.IterationTime != 0;
  }
  return Record;
}

} // namespace

int driveLoop(Runtime &Shared, unsigned Block, char *Frame, long Trips, ProgramState &State) {
  std::unique_ptr<LoopRecord> &Record = Shared.LoopRecords[Block];
  if (!Record)
    Record = makeRecord(Shared, specc_program_v1.blocks[Block]);
  std::erase_if(Record->Active, [&](Address Outer) { return Outer <= addressOf(Frame); });
  size_t Depth = Record->Active.size();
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
  // Iterations that commit here are likely to do so further up, where a master that only
  // commits could not afford a trial.
  if (Shared.Slaves.isRemote() && Record->Depths[Depth].Paid.value_or(false))
    for (LoopHistory &Above : std::span(Record->Depths).first(Depth))
      Above.Loop.Doubtful = false;
  if (Depth == 0)
    Shared.Books.Blocks[Block].Wall +=
        (now() - Record->EnteredAt) * (Shared.Sequential ? Shared.Sequential->weightOf(Block) : 1);
  return Exit;
}

} // namespace specc
