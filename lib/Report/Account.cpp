#include "Report/Account.h"

#include "Report/Blame.h"
#include "Simulate/Simulator.h"

#include <numeric>

namespace specc::trace {
namespace {

/// A block's spans on the timeline, added up.
struct Activities {
  Seconds MasterComputed = 0, MasterWaited = 0, InPlace = 0, Tasks = 0;
  /// As a stage of a sequence, whose tasks run while the master is in other blocks.
  Seconds StageTasks = 0, StageWaited = 0;
  Seconds Squashed = 0, StageSquashed = 0;
};

class Accountant {
public:
  Accountant(const Trace &Run, const SourceStacks &Stacks) : Run(Run), Stacks(Stacks) {}
  Account run();

private:
  Place &placeFor(const std::string &Kind, const std::string &Location);
  std::map<const Statistics *, Activities> addUpSpans() const;
  void enterStretches(const Statistics &Counts, const Activities &Did);
  std::map<const SourceBlock *, Seconds> parallelTimes();
  Seconds blockedTime(Seconds Alone) const;
  void divideBySamples(Seconds Alone);
  void divideByHooks(Seconds Alone);
  void enterIdleCores();

  const Trace &Run;
  const SourceStacks &Stacks;
  Account Made{double(Run.Workers), Run.Length};
  std::map<std::pair<std::string, std::string>, Place *> Index;
  /// The master's time off its core in parallel stretches is at most this.
  Seconds MasterMaySleep = 0;
  /// The slaves' time in stages.
  Seconds InStages = 0;
};

Place &Accountant::placeFor(const std::string &Kind, const std::string &Location) {
  Place *&Found = Index[{Kind, Location}];
  if (Found)
    return *Found;
  Found = &Made.Places.emplace_back(Place{.Kind = Kind, .Location = Location});
  Found->Counts = Run.countsOf(Kind, Location);
  for (const SourceBlock &Each : Run.Outline)
    if (Each.Kind == Kind && Each.Location == Location && !Found->Source) {
      Found->Source = &Each;
      Found->Function = Each.Function;
    }
  return *Found;
}

std::map<const Statistics *, Activities> Accountant::addUpSpans() const {
  std::map<const Statistics *, Activities> All;
  for (const Span &Each : Run.Timeline) {
    Activities &Did = All[Run.countsOf(Run.kindOf(Each), Run.locationOf(Each))];
    bool IsStage = !Run.Blocks[Each.Block]->Stages.empty();
    if (Each.What == "in place")
      Did.InPlace += Each.Busy;
    else if (Each.What == "waiting")
      (IsStage ? Did.StageWaited : Did.MasterWaited) += Each.Busy;
    else if (Each.What != "committed")
      (IsStage ? Did.StageSquashed : Did.Squashed) += Each.Busy;
    else
      (Each.Lane == 0 ? Did.MasterComputed : IsStage ? Did.StageTasks : Did.Tasks) += Each.Busy;
  }
  return All;
}

void Accountant::enterStretches(const Statistics &Counts, const Activities &Did) {
  auto Left = [](Seconds Time) { return std::max(Time, 0.0); };
  Seconds Wall = Left(Counts.ParallelWall - Did.StageWaited) + Counts.Setup;
  if (Wall + Did.StageWaited + Did.StageTasks + Did.StageSquashed == 0)
    return;
  Place &Where = placeFor(Counts.Kind, Counts.Location);
  Where.Parallel = Wall + Did.StageWaited;

  Seconds Transfer = std::min(Counts.Transfer, Did.Tasks + Did.StageTasks);
  Seconds StageTransfer = std::min(Transfer, Did.StageTasks);
  Seconds Work = Left(Counts.ParallelWork - Did.StageTasks);
  Seconds Computed = Did.MasterComputed + Did.Tasks - (Transfer - StageTransfer);
  Computed += Counts.BusyInPlace.value_or(Did.InPlace > 0 ? Left(Work - Computed) : 0);
  Work = Run.Forced ? Computed : Work;
  Where.Spent[Cause::Useful] = std::min(Work, Computed);
  Where.Spent[Cause::Tracking] = Left(Computed - Work);
  Where.Spent[Cause::Transfer] = Transfer - StageTransfer;
  Where.Spent[Cause::Squashed] = Did.Squashed;
  Where.Spent[Cause::Committing] = Left(Wall - Did.InPlace - Did.MasterComputed - Did.MasterWaited);
  // Nobody knows when a cancelled task began, so its time is the first to give way.
  Seconds Excess = Left(Where.Spent.total() - Made.Cores * Wall);
  Where.Spent[Cause::Squashed] = Left(Did.Squashed - Excess);
  Where.Spent[Cause::Waiting] = Left(Made.Cores * Wall - Where.Spent.total());

  // No core ever ran these stages untracked, so their tracking cannot be told from their work.
  Where.Spent[Cause::Useful] += Did.StageTasks - StageTransfer;
  Where.Spent[Cause::Transfer] += StageTransfer;
  Where.Spent[Cause::Squashed] += Did.StageSquashed;
  Seconds Busy = Did.StageTasks + Did.StageSquashed;
  Seconds WhileWaiting = std::min(Busy, (Made.Cores - 1) * Did.StageWaited);
  Where.Spent[Cause::Waiting] += Made.Cores * Did.StageWaited - WhileWaiting;
  InStages += Busy - WhileWaiting;
  MasterMaySleep += Did.MasterWaited + Did.StageWaited + Did.InPlace;
}

std::map<const SourceBlock *, Seconds> Accountant::parallelTimes() {
  std::map<const SourceBlock *, Seconds> Times;
  for (const Place &Each : Made.Places)
    Times[Each.Source] = Each.Parallel;
  if (!Run.Tree)
    return Times;
  Simulation Best = simulate(Run, Machine::of(Run));
  Made.SimulatedSpeedup = Best.Speedup;
  for (const auto &[Id, Loop] : Best.Loops) {
    Place &Where = placeFor("loop", Run.Blocks[Id]->Location);
    Times[Where.Source] = Loop.Sequential;
    Where.WouldGain = Where.Counts && 2 * Loop.Sequential > Where.Counts->Wall;
  }
  return Times;
}

/// The samples see only time on a core.
Seconds Accountant::blockedTime(Seconds Alone) const {
  if (!Run.Processors)
    return 0;
  Seconds Asleep = Run.Length - Run.Processors->Running - Run.Processors->Queued;
  return std::clamp(Asleep - MasterMaySleep, 0.0, Alone);
}

void Accountant::divideBySamples(Seconds Alone) {
  Seconds Each = Alone / double(std::ranges::count_if(Stacks.Samples, &SourceStack::Alone));
  Blame Blamed(Run, Stacks, parallelTimes(), Each);
  std::map<Place *, std::map<std::string, unsigned>> Lines;
  Seconds Previous = 0;
  for (const SourceStack &Sample : Stacks.Samples) {
    // A longer gap is time off the core.
    Seconds Begin = std::max(std::exchange(Previous, Sample.At), Sample.At - 4 * Each);
    if (!Sample.Alone)
      continue;
    const SourceBlock *Block = Blamed.blockFor(Sample);
    Place &Where =
        Block ? placeFor(Block->Kind, Block->Location) : placeFor(Place::Code, Sample.Function);
    Where.Alone += Each;
    if (Block)
      Where.Between = Blamed.hasParallelInside(*Block);
    else
      ++Lines[&Where][Sample.Location];
    for (const SourceBlock *Other : Sample.Blocks)
      if (Other != Block && Other->Kind == "loop")
        Where.Nest[Other] += Each;
    if (Made.AloneSpans.empty() || Made.AloneSpans.back().Where != &Where ||
        Made.AloneSpans.back().End != Begin)
      Made.AloneSpans.push_back({Begin, Begin, &Where});
    Made.AloneSpans.back().End = Sample.At;
  }
  for (auto &[Where, Counts] : Lines)
    Where->Function = std::exchange(
        Where->Location,
        std::ranges::max_element(Counts, {}, [](const auto &One) { return One.second; })->first);
}

/// Without samples. A hook's time includes that of the blocks inside, so the longest go first.
void Accountant::divideByHooks(Seconds Alone) {
  parallelTimes();
  std::vector<const Statistics *> Longest;
  Longest.reserve(Run.Counts.size());
  for (const Statistics &Each : Run.Counts)
    Longest.push_back(&Each);
  auto Sequential = [](const Statistics *Each) { return Each->Wall - Each->ParallelWall; };
  std::ranges::stable_sort(Longest, std::greater(), Sequential);
  for (const Statistics *Each : Longest)
    if (Seconds Time = std::min(Sequential(Each), Alone); Time > 0) {
      placeFor(Each->Kind, Each->Location).Alone = Time;
      Alone -= Time;
    }
  placeFor(Place::Code, "").Alone = Alone;
}

void Accountant::enterIdleCores() {
  Seconds Alone = 0;
  for (const Place &Each : Made.Places)
    Alone += Each.Alone;
  double IdleCores = Alone > 0 ? std::max(Made.Cores - 1 - InStages / Alone, 0.0) : 0;
  for (Place &Each : Made.Places) {
    Each.Idle = IdleCores * Each.Alone;
    // A sequential run would have waited as long, so one core's wait counts as the program's work.
    Each.Spent[Cause::Useful] += Each.Alone;
    Each.Spent[Each.isCandidate() ? Cause::Waiting : Cause::Outside] += Each.Idle;
  }
}

Account Accountant::run() {
  std::map<const Statistics *, Activities> Spans = addUpSpans();
  for (const Statistics &Each : Run.Counts)
    enterStretches(Each, Spans[&Each]);
  Seconds Alone = Run.Length;
  for (const Place &Each : Made.Places)
    Alone = std::max(Alone - Each.Parallel, 0.0);
  Alone -= placeFor(Place::Blocked, "").Alone = blockedTime(Alone);
  if (std::ranges::any_of(Stacks.Samples, &SourceStack::Alone))
    divideBySamples(Alone);
  else if (!Stacks.Lack.empty())
    divideByHooks(Alone);
  else
    placeFor(Place::Code, "").Alone = Alone;
  enterIdleCores();
  return std::move(Made);
}

} // namespace

const char *nameOf(Cause Why) {
  constexpr std::array Names{"useful work", "tracking", "squashed work",          "waiting",
                             "committing",  "transfer", "outside candidate loops"};
  return Names.at(size_t(Why));
}

const char *meaningOf(Cause Why) {
  constexpr std::array Meanings{
      "The program's own work, at the speed of one core alone.",
      "What the same work took beyond that: tracking accesses, and cores that slow each other.",
      "Tasks that were thrown away.",
      "Cores with nothing to do, in a block that can run in parallel.",
      "The master starting slaves, issuing and checking tasks, and running their ordered parts.",
      "Slaves fetching memory and collecting their writes.",
      "Cores with nothing to do, while the master ran code that cannot run in parallel."};
  return Meanings.at(size_t(Why));
}

Seconds CoreTime::total() const { return std::accumulate(Parts.begin(), Parts.end(), 0.0); }

CoreTime Account::spent() const {
  CoreTime Sum;
  for (const Place &Each : Places)
    for (Cause Why : AllCauses)
      Sum[Why] += Each.Spent[Why];
  return Sum;
}

Account drawUpAccount(const Trace &Run, const SourceStacks &Stacks) {
  return Accountant(Run, Stacks).run();
}

} // namespace specc::trace
