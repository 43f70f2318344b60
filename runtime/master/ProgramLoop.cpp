#include "master/ProgramLoop.h"

#include "foreign/Watch.h"
#include "master/Outputs.h"
#include "master/ProvenLoop.h"
#include "platform/Image.h"
#include "policy/Steps.h"

#include <algorithm>
#include <utility>

char specc_speculating;

namespace specc {
namespace {

constexpr size_t WindowSize = 4 * MiB;

ProgramLoop *Computing;

bool peeks(const Patch &Write) {
  decltype(HiddenState::Input) Positions{};
  std::memcpy(&Positions, Write.Bytes.data(), sizeof Positions);
  return Write.Line == addressOf(&hiddenState().Input) &&
         std::ranges::any_of(Positions, &InputPosition::Fetched);
}

} // namespace

ProgramLoop::ProgramLoop(Cluster &Slaves, Chaos &Mischief, Accounts &Books, LoopHistory &Known,
                         const Entry &Given, const RegionRequest &Asked)
    : Slaves(Slaves), Loop(specc_program_v1.blocks[Asked.Block]), Known(Known), Mischief(Mischief),
      Books(Books), Counts(Books.Blocks[Asked.Block]), Given(Given), Asked(Asked),
      Region({*this, Slaves, Memory, Slaves.Schedule, Mischief, Books}, Loop, Known, Asked) {}

ProgramLoop *ProgramLoop::computing() { return Computing; }

RegionResult ProgramLoop::run() {
  hiddenState().Input = {};
  for (Address Stream : Given.Inputs)
    Files.peek(Stream, WindowSize);
  bool Computes = Asked.Terms.MasterComputes;
  Seconds Length =
      Asked.Forced ? 0 : Known.PerIteration * double(Asked.Remaining.value_or(Asked.First));
  Slaves.beginRegion(Given.State.modes(), Files.windows(), Length,
                     Computes ? Cluster::Demand::AllBesideMaster : Cluster::Demand::All);
  if (Slaves.hasFailed())
    return {};
  // In this process, a task can use no window, and would hold the program's signals up.
  TakesTails = Asked.Remote && Given.Inputs.empty() && !programHandlesSignals();
  if (Asked.Remote)
    Memory.withholdScratch();
  Slaves.CombinedLines = size_t(Known.Advice.CombinedLines);
  Computing = Computes ? this : nullptr;
  specc_speculating = Computes ? 1 : 0;
  std::optional<RegionResult> Proven =
      ProvenLoop(Slaves, Files, Given.State, *this, Known, Asked).run(Given.Frame, Mischief, Books);
  RegionResult Result = Proven ? *Proven : Region.run();
  if (!Interrupted)
    end();
  return Result;
}

/// Leaves nothing behind but memory, since the program may jump out past this object.
void ProgramLoop::end() {
  for (auto [Block, Countdown] : Silenced)
    specc_countdown[Block] = Countdown;
  Computing = nullptr;
  specc_speculating = 0;
  forgetLibraryCalls();
  Slaves.endRegion();
}

void ProgramLoop::silence(unsigned Block) {
  Silenced.emplace_back(Block, std::exchange(specc_countdown[Block], Never));
}

void ProgramLoop::interrupt() {
  ++Counts.Endings["the master's own iterations do what only it can"];
  Interrupted = true;
  Files.forget();
  Region.abandon();
  end();
}

bool ProgramLoop::attend(uint64_t Done) {
  Slaves.lendIdleSlaves(false);
  showProgress(Asked.Block, Asked.First + Done,
               Asked.Remaining ? Asked.First + *Asked.Remaining : 0);
  return !LostInput && (Asked.Terms.MasterComputes || !Deferred.anyPending());
}

// ---- Inputs -----------------------------------------------------------------

/// The memory that they lay in may have been given back to the system.
void ProgramLoop::forgetLostWords() {
  std::erase_if(Known.Learnt.Values.words(), [&](const ValuePredictor::Word &Each) {
    return !Slaves.Space.contains(Each.Where, sizeof(uint32_t));
  });
  std::erase_if(Given.Hot.Lines,
                [&](Address Line) { return !Slaves.Space.contains(Line, LineSize); });
}

/// Guesses the watched words, for the `Subject` if there is one. False if no predictor applies.
bool ProgramLoop::predict(uint64_t Distance, IterationRange *Subject) {
  forgetLostWords();
  if (Distance == 0)
    return true;
  for (ValuePredictor::Word &Watched : Known.Learnt.Values.words()) {
    uint32_t Present = *pointerTo<uint32_t>(Watched.Where);
    if (Watched.History.last() != Present)
      Watched.History.restart(Present);
    std::optional<Guess> Made = Watched.History.predict(Distance, Given.Enabled);
    if (!Made)
      return false;
    if (Subject)
      Subject->Guesses.emplace_back(Watched.Where, *Made);
    if (Subject && Made->Value != Present)
      Subject->Predicted.push_back(Patch::of(Watched.Where, &Made->Value, sizeof Made->Value));
  }
  return true;
}

void ProgramLoop::addInputs(TaskRequest &Request, IterationRange &Subject,
                            const IterationRange *Previous, uint64_t Distance) {
  Subject.Guesses.clear();
  Subject.Predicted.clear();
  predict(Distance, &Subject);
  // Surer knowledge comes later, and so overrides.
  bool Foreseen = Previous && Previous->Forecast;
  if (Foreseen)
    std::ranges::copy(*Previous->Forecast, std::back_inserter(Subject.Predicted));
  Request.Frame = addressOf(Given.Frame);
  Request.Inputs = Subject.Predicted;
  Request.Counters = steppedInputs(Loop, Given.Frame, Distance);
  std::ranges::copy(Request.Counters, std::back_inserter(Subject.Predicted));
  if (!Asked.Terms.MasterComputes)
    return;

  auto AddLine = [&](Address Line, ByteMask Mask) {
    Request.Current.emplace_back(Patch::of(Line, pointerTo(Line), LineSize)).Mask = Mask;
  };
  for (Address Line : Given.Hot.Lines)
    AddLine(Line, ~ByteMask(0));
  if (!Given.Inputs.empty())
    AddLine(addressOf(&hiddenState().Input), ~ByteMask(0));
  forEachLine(Request.Frame, Loop.frame_size, AddLine);
  if (Request.Forecast) {
    Request.Gap = Foreseen ? Subject.First - Previous->end() : Distance;
    Request.GapCounters = steppedInputs(Loop, Given.Frame, Distance - Request.Gap);
  }
}

bool ProgramLoop::holds(Address Word, uint32_t Value) {
  return Slaves.Space.contains(Word, sizeof Value) && *pointerTo<uint32_t>(Word) == Value;
}

bool ProgramLoop::hasWindow(Address Stream) {
  return std::ranges::find(Given.Inputs, Stream) != Given.Inputs.end();
}

void ProgramLoop::noteReads(std::span<const Patch> Reads) {
  if (Asked.Terms.MasterComputes)
    Given.Hot.noteReads(Reads);
}

void ProgramLoop::noteStale(std::span<const Patch> Stale) {
  Memory.revealScratch();
  // No commit may have written them: `malloc` changes the headers of its blocks, for one.
  if (!Asked.Terms.MasterComputes || Stale.size() >= HotLines::MostAdded ||
      std::ranges::any_of(Stale, [](const Patch &Read) { return Read.IsDigest != 0; }))
    Slaves.publish(Stale);
  Given.Hot.add(Stale);
}

bool ProgramLoop::noteForecast(std::span<const Patch> Written) {
  Given.Hot.add(Written);
  Peeks |= std::ranges::any_of(Written, peeks);
  bool IsInTheWay = Asked.Remote && !computesBesideRemoteSlaves(Known.PerIteration,
                                                                Slaves.Schedule.slaveCount(), true);
  return !Asked.Terms.MasterComputes || (!Peeks && !IsInTheWay);
}

// ---- The master's own iterations --------------------------------------------

/// Runs the program's code, with the library's state where the library has it.
int ProgramLoop::runOwn(specc_task *Code, uint64_t Count) {
  Files.consume();
  Library.withdraw();
  int Exit = Given.State.run(Code, Given.Frame, Count);
  Library.lend();
  LostInput |= !Files.follow();
  if (Loop.allocates != 0)
    Slaves.Space.noteChange();
  return Exit;
}

LoopBody::OwnRun ProgramLoop::compute(uint64_t Count) {
  // Predictions need the values of consecutive iterations, as a task reports them.
  forgetLostWords();
  std::vector<Address> Watched = Known.Learnt.Values.addresses();
  auto IsLasting = [&](Address Word) {
    return image().Variables.contains(Word) || Word - addressOf(Given.Frame) < Loop.frame_size;
  };
  bool CanSample =
      !Watched.empty() && (Loop.allocates == 0 || std::ranges::all_of(Watched, IsLasting));
  uint64_t Singles = CanSample ? std::min(Count, WordHistory::Length) : 0;
  std::vector<uint32_t> Samples;
  auto Sample = [&] {
    for (Address Word : Watched)
      Samples.push_back(*pointerTo<uint32_t>(Word));
  };
  OwnRun Ran;
  Seconds Start = now();
  Seconds Faults = faultTime();
  Seconds Used = Asked.Remote ? processorTime() : 0;
  while (Ran.Iterations < Count && Ran.Exit == SPECC_UNFINISHED && !Ran.EndsRegion) {
    uint64_t Left = Count - Ran.Iterations;
    if (Left <= Singles)
      Sample();
    uint64_t Next = Left <= Singles ? 1 : Left - Singles;
    Ran.Exit = runOwn(Loop.unhooked ? Loop.unhooked : Loop.native, Next);
    Ran.Iterations += Next;
    Ran.EndsRegion = Interrupted || LostInput;
  }
  // Remote slaves do not make way for the master, if they share its core. Clones cost it faults.
  Ran.Stalled =
      std::max(Asked.Remote ? now() - Start - (processorTime() - Used)
                            : faultTime() - Faults - Asked.Terms.FaultShare * (now() - Start),
               0.0);
  if (Ran.Exit == SPECC_UNFINISHED && !Ran.EndsRegion && Singles != 0) {
    Sample();
    Known.Learnt.Values.learn(Watched, Samples, Singles == Count);
  }
  return Ran;
}

/// In the steps that its head took, since each call logs for itself.
bool ProgramLoop::runTail(const Task &Head) {
  const TaskResult &Result = *Head.Result;
  // Slaves learn only of writes that pass the gate.
  if (!Asked.Terms.MasterComputes)
    return false;
  // The allocator does not know the head's blocks yet.
  if (Loop.tail_calls_library != 0 && (Gate::usesLibrary(Result) || !Result.Allocations.empty()))
    return false;
  specc_log_cursor = Head.Request.LogSlot != 0 ? pointerTo(Head.Request.LogSlot)
                                               : const_cast<char *>(Result.Log.data());
  for (uint64_t Ran = 0, Next = 0; Ran < Result.Begun; Ran += Next) {
    Next = Head.Request.stepAfter(Ran);
    runOwn(Loop.plain_tail, Next);
  }
  return true;
}

} // namespace specc
