#include "Simulate/Region.h"

#include "cluster/ScratchFilter.h"
#include "engine/LoopRegion.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace specc::trace {
namespace {

constexpr double MessageBytes = 250;
constexpr Seconds LeapTime = 50e-6;

std::vector<Patch> patchesOf(const std::vector<Need> &Needs) {
  std::vector<Patch> All;
  All.reserve(Needs.size());
  for (uint32_t Nothing = 0; const Need &Each : Needs)
    All.push_back(Patch::of(alignDown(Each.Word, sizeof Nothing), &Nothing, sizeof Nothing));
  return All;
}

/// Stands in for the program, the slaves and the memory. A task reports only the reads that will
/// turn out to be stale.
class SimulatedLoop final : LoopBody, SlaveLink, CommitTarget {
public:
  SimulatedLoop(const RegionInput &Given, const Machine &On);
  SimulatedRegion run();

private:
  struct Job {
    uint64_t First = 0, Count = 0, Step = 0;
    /// The first iteration that was not committed when it was issued.
    uint64_t Base = 0;
    bool Forecasts = false, Split = false;
    std::vector<Address> Watched;
    Seconds Begin = 0, End = 0;
  };

  struct Slave {
    std::map<TaskId, Job> Jobs;
    bool HasMemory = false;
    double LinesSeen = 0;
    Seconds Busy = 0;
  };

  struct Report {
    Message Content;
    double Bytes = 0;
  };

  bool canPredict(uint64_t) override { return true; }
  void addInputs(TaskRequest &Request, IterationRange &Subject, const IterationRange *Previous,
                 uint64_t Distance) override;
  OwnRun compute(uint64_t Count) override;
  bool takesTails() override { return true; }
  bool runTail(const Task &Head) override;

  void start(unsigned Number, TaskRequest &Request) override;
  void cancel(unsigned Number, TaskId Id) override;
  void check(unsigned, TaskId) override {}
  std::optional<Message> receive() override;
  void wait(Seconds Limit) override;
  Seconds clock() const override { return Clock; }
  std::optional<Progress> hurry(unsigned Number, TaskId Id) override;

  std::vector<Patch> staleReads(std::span<const Patch> Reads) override {
    return {Reads.begin(), Reads.end()};
  }
  void commit(const TaskResult &Made, Extent Arena) override;

  const Pattern &patternAt(uint64_t Iteration) const;
  double linesOf(const Job &Subject, bool Written) const;
  double publishedLinesOf(const Job &Subject) const;
  void work(Seconds Time) {
    Clock += Time;
    Result.MasterBusy += Time;
  }
  /// Returns when the bytes have arrived.
  Seconds transmit(Seconds &Link, Seconds From, double Bytes) const;
  Seconds bringUpToDate(Slave &Target, const Job &Subject, Seconds From);
  Seconds withHelpers(Seconds Start, Seconds Alone);
  bool isPredicted(const Job &Subject, const Need &Read) const;
  void report(TaskId Id, Job &Subject);
  bool canMasterCompute() const;
  void runSequentially(uint64_t Until);
  void timeSequentially(uint64_t Least);
  std::vector<uint64_t> inspect(uint64_t Iterations);

  const RegionInput &Given;
  const Machine &On;
  bool MasterComputes = false;
  specc_block Versions{};
  Scheduler Schedule;
  LoopHistory Known;
  std::vector<Slave> Slaves;
  /// By the time at which they are sent.
  std::map<std::pair<Seconds, TaskId>, Report> Reports;
  /// When each sub-master's helpers are free.
  std::vector<Seconds> Helpers;
  /// Of the task that is being issued.
  uint64_t NextFirst = 0;
  /// The iterations before this one are committed.
  uint64_t Done = Given.First;
  /// Until remote slaves answer, the master runs and times the loop by itself.
  uint64_t Timed = std::max<uint64_t>(
      {Done, 1, On.Remote && !On.Ideal ? Given.Native.firstAfter(On.Cost.Initialization) : 0});
  double LinesCommitted = 0;
  /// How many slaves have asked for the program's memory.
  unsigned Copies = 0;
  Seconds Clock = 0, Downlink = 0, Uplink = 0;
  SimulatedRegion Result;
};

SimulatedLoop::SimulatedLoop(const RegionInput &Given, const Machine &On)
    : Given(Given), On(On), Slaves(On.Slaves - (On.Ideal || On.Remote ? 0 : 1)) {
  specc_task *Exists = [](char *, unsigned long) { return 0; };
  Versions.forecast = Given.Loop.Forecast ? Exists : nullptr;
  Versions.plain_tail = Versions.tail = Given.Loop.Tail ? Exists : nullptr;
  Versions.doubtful = Given.Loop.Doubtful ? 1 : 0;
  for (unsigned Each = 0; Each < Slaves.size(); ++Each)
    Schedule.addSlave(Each);
  Known.Advice = On.Advice;
  Known.Learnt.Sizer.Hinted = On.Ideal ? 1e-9 : On.Advice.TaskTime;
  Known.PerIteration = std::max(Given.Native.of(0, Timed) / double(Timed), 1e-10);

  uint64_t Left = Given.Native.iterations() - Done;
  if (!Given.IsProven && Given.Loop.Delegating && Left < On.Slaves &&
      Given.Native.of(Done, Left) > ShortestDelegatingIteration * double(Left))
    Helpers.resize(std::min<uint64_t>({On.Submasters, Left, On.Slaves - Left}));
}

const Pattern &SimulatedLoop::patternAt(uint64_t Iteration) const {
  Seconds When = Given.Start + Given.Native.upTo(Iteration) * On.Speed;
  return *std::ranges::min_element(
      Given.Patterns, {}, [&](const Pattern &Each) { return std::abs(Each.Source->Start - When); });
}

double SimulatedLoop::linesOf(const Job &Subject, bool Written) const {
  const Pattern &Seen = patternAt(Subject.First);
  return Written          ? Seen.FixedWrites + Seen.Writes * double(Subject.Count)
         : Given.IsProven ? 0
                          : Seen.FixedReads + Seen.Reads * double(Subject.Count);
}

/// Those that other slaves are told of.
double SimulatedLoop::publishedLinesOf(const Job &Subject) const {
  double Scratch = patternAt(Subject.First).FixedWrites;
  return Given.IsProven
             ? 0
             : linesOf(Subject, true) - (Scratch < ScratchFilter::LeastLines ? 0 : Scratch);
}

// ---- The master -------------------------------------------------------------

void SimulatedLoop::addInputs(TaskRequest &Request, IterationRange &Subject,
                              const IterationRange *Previous, uint64_t Distance) {
  NextFirst = Done + Distance;
  if (MasterComputes)
    Request.Gap = Previous ? Subject.First - Previous->end() : Distance;
}

/// An ideal machine has a core for the master as well.
bool SimulatedLoop::canMasterCompute() const {
  return !On.Ideal && (!On.Remote ||
                       (!Given.IsProven && computesBesideRemoteSlaves(Known.PerIteration, On.Slaves,
                                                                      Given.Loop.Forecast)));
}

void SimulatedLoop::runSequentially(uint64_t Until) {
  Until = std::min(Until, Given.Native.iterations());
  Clock += Given.Native.of(Done, Until - Done);
  Result.MasterComputing += Given.Native.of(Done, Until - Done);
  Done = Until;
}

/// As the driver does before each region.
void SimulatedLoop::timeSequentially(uint64_t Least) {
  uint64_t From = Done;
  runSequentially(
      std::max(Least, Given.Native.firstAfter(Given.Native.upTo(Done) + ShortestTiming)));
  if (Done != From)
    Known.PerIteration = std::max(Given.Native.of(From, Done - From) / double(Done - From), 1e-10);
}

LoopBody::OwnRun SimulatedLoop::compute(uint64_t Count) {
  runSequentially(Done + Count);
  return {Count};
}

bool SimulatedLoop::runTail(const Task &Head) {
  work(Given.Native.of(Done, Head.Result->Begun) * patternAt(Done).Tail);
  return true;
}

void SimulatedLoop::commit(const TaskResult &Made, Extent) {
  Job Committed{Done, Made.Begun};
  if (Made.Begun == 0) // A tail.
    return;
  work((linesOf(Committed, false) + linesOf(Committed, true)) * On.Cost.Update);
  LinesCommitted += publishedLinesOf(Committed);
  Done += Made.Begun;
}

// ---- The slaves -------------------------------------------------------------

Seconds SimulatedLoop::transmit(Seconds &Link, Seconds From, double Bytes) const {
  Link = std::max(Link, From) + Bytes / On.Bandwidth;
  return Link + On.Latency;
}

/// A remote slave fetches all of the program's memory once, and then follows the journal, which
/// leaves scratch out.
Seconds SimulatedLoop::bringUpToDate(Slave &Target, const Job &Subject, Seconds From) {
  constexpr double BytesPerFetch = 2 * MiB;
  constexpr double RefetchedBlocks = 3;
  constexpr double BlockBytes = 64 * KiB;
  double Behind = LinesCommitted - std::exchange(Target.LinesSeen, LinesCommitted);
  Seconds RoundTrip = 2 * On.Latency + On.Cost.StartUp;
  // The companion process serves fetches, so they take none of the master's time.
  if (!std::exchange(Target.HasMemory, true)) {
    auto Bytes = double(patternAt(Subject.First).Source->Memory);
    // The master sends one copy. Each step along the directory's tree then doubles the copies.
    int Steps = 1 + std::bit_width(Copies);
    double Sent = Copies++ == 0 ? Bytes : RefetchedBlocks * BlockBytes;
    Seconds Arrival = transmit(Downlink, Clock, Sent) - Clock;
    return From + std::max({Arrival, Steps * Bytes / On.Bandwidth, Bytes * On.Cost.Transmission}) +
           (RefetchedBlocks + Bytes / BytesPerFetch) * 2 * RoundTrip;
  }
  double Own = linesOf(Subject, true);
  if (Behind <= (On.Advice.CombinedLines != 0 ? On.Advice.CombinedLines
                                              : double(combinedLines(size_t(Own))))) {
    work(Behind * sizeof(Patch) * On.Cost.Transmission / 2);
    return std::max(From, transmit(Downlink, Clock, Behind * sizeof(Patch)));
  }
  double Bytes = RefetchedBlocks * BlockBytes + publishedLinesOf(Subject) * LineSize;
  return From + std::max(transmit(Downlink, Clock, Bytes) - Clock, Bytes * On.Cost.Transmission) +
         RefetchedBlocks * RoundTrip;
}

/// The idle slaves are shared evenly among the sub-masters. Other tasks run alone until one ends.
Seconds SimulatedLoop::withHelpers(Seconds Start, Seconds Alone) {
  auto Free = std::ranges::min_element(Helpers);
  if (Free == Helpers.end() || *Free > Start + Alone)
    return Start + Alone;
  auto Idle = unsigned(On.Slaves - (Given.Native.iterations() - Given.First));
  Seconds From = std::max(*Free, Start);
  return *Free = From + (Start + Alone - From) / Given.NestedSpeedup(1 + Idle / Helpers.size());
}

/// The predictors learn from the first part of the word's recorded values, and must get a later
/// one.
bool SimulatedLoop::isPredicted(const Job &Subject, const Need &Read) const {
  const auto &Known = patternAt(Subject.First).Source->Series;
  auto Series = Known.find(Read.Word);
  if (Series == Known.end() || std::ranges::count(Subject.Watched, Read.Word) == 0)
    return false;
  const std::vector<uint64_t> &Values = Series->second;
  size_t Seen = 7 * Values.size() / 8;
  if (Seen == 0 || std::all_of(Values.begin(), Values.end(),
                               [&](uint64_t Each) { return Each == Values.front(); }))
    return false;
  WordHistory History;
  for (size_t Index = 0; Index < Seen; ++Index)
    History.append(uint32_t(Values[Index]));
  uint64_t Distance = 1 + (Subject.First - Subject.Base - 1) % (Values.size() - Seen);
  std::optional<Guess> Made = History.predict(Distance, On.Advice.Enabled.value_or(Predictors()));
  // The word did change, so the last value would not have done.
  return Made && Made->By != Predictor::Last && Made->Value == Values[Seen - 1 + Distance];
}

void SimulatedLoop::start(unsigned Number, TaskRequest &Request) {
  Job Subject{Request.IsTail ? Done : NextFirst, Request.Count,         Request.Step,   Done,
              Request.Forecast != nullptr,       Known.Learnt.splits(), Request.Watched};
  const Pattern &Seen = patternAt(Subject.First);
  Seconds Native = Given.Native.of(Subject.First, Subject.Count);
  double Sent = MessageBytes + (Request.IsTail && On.Remote ? Seen.Log * double(Subject.Count) : 0);
  work(On.Cost.StartUp / 4 + Sent * On.Cost.Transmission / 2);
  Slave &Target = Slaves[Number];
  std::erase_if(Target.Jobs, [&](const auto &Each) { return Each.second.End < Clock; });
  Seconds Begin = transmit(Downlink, Clock, Sent) + On.Cost.StartUp / 2;
  for (const auto &[Id, Earlier] : Target.Jobs)
    Begin = std::max(Begin, Earlier.End);
  Begin = On.Remote ? bringUpToDate(Target, Subject, Begin) : Begin;
  Target.Busy -= Begin;

  if (Subject.Forecasts) {
    Begin += Request.MayLeap && Seen.Leaps
                 ? LeapTime
                 : Given.Native.of(Subject.First - Request.Gap, Request.Gap + Subject.Count) *
                       Seen.Forecast;
    std::vector<Need> Covered =
        Seen.needsOf(Subject.First, Subject.First + Subject.Count, Subject.Count);
    std::erase_if(Covered, [](const Need &Each) { return !Each.Foreseen; });
    // Its place among the reports is just before a result of the same moment.
    Reports[{std::nextafter(Begin, 0), Request.Id}] = {
        encode(MessageKind::Forecast, TaskPatches{Request.Id, patchesOf(Covered)}), MessageBytes};
  }
  Subject.Begin = Begin;
  if (Request.IsTail) {
    Subject.End = Begin + Native * Seen.Tail;
    Reports[{Subject.End, Request.Id}] = {encode(MessageKind::Result, TaskResult{Request.Id}),
                                          MessageBytes};
  } else {
    Seconds Duration =
        On.Ideal || Given.IsProven
            ? Native
            : Seen.Fixed / On.Speed + Native * (Subject.Split ? Seen.Head : Seen.Tracked);
    Subject.End = Subject.Split ? Begin + Duration : withHelpers(Begin, Duration);
    report(Request.Id, Subject);
  }
  Target.Busy += Subject.End;
  Target.Jobs[Request.Id] = std::move(Subject);
}

void SimulatedLoop::report(TaskId Id, Job &Subject) {
  const Pattern &Seen = patternAt(Subject.First);
  std::vector<Need> Stale = Seen.needsOf(Subject.Base, Subject.First, Subject.Count);
  std::erase_if(Stale, [&](const Need &Each) {
    return Given.IsProven || (Subject.Forecasts && Each.Foreseen) ||
           (Subject.Split && !Each.InHead) || isPredicted(Subject, Each);
  });
  double Lines = linesOf(Subject, false) + linesOf(Subject, true);
  double Log = Subject.Split ? Seen.Log * double(Subject.Count) : 0;
  TaskResult Made{.Id = Id,
                  .Begun = Subject.Count,
                  .Duration = Subject.End - Subject.Begin,
                  .Lines = On.Ideal ? 0 : uint64_t(Lines),
                  .Reads = patchesOf(Stale),
                  .LogSize = uint64_t(Log)};
  double Bytes = MessageBytes + Lines * sizeof(Patch) + Seen.Effects * double(Subject.Count) +
                 (On.Remote ? Log : 0);
  Subject.End += Bytes * On.Cost.Transmission / 2;
  Reports[{Subject.End, Id}] = {encode(MessageKind::Result, Made), Bytes};
}

void SimulatedLoop::cancel(unsigned Number, TaskId Id) {
  work(On.Cost.StartUp / 4);
  if (auto Found = Slaves[Number].Jobs.find(Id); Found != Slaves[Number].Jobs.end()) {
    Seconds &End = Found->second.End;
    Reports.erase({End, Id});
    Seconds Stopped = std::min(End, Clock + On.Latency + On.Cost.Deletion);
    Slaves[Number].Busy -= End - std::max(Stopped, std::min(Found->second.Begin, End));
    End = Stopped;
  }
}

std::optional<SlaveLink::Progress> SimulatedLoop::hurry(unsigned Number, TaskId Id) {
  auto Found = Slaves[Number].Jobs.find(Id);
  if (Found == Slaves[Number].Jobs.end() || Found->second.Begin > Clock)
    return std::nullopt;
  Job &Subject = Found->second;
  Seconds Each = (Subject.End - Subject.Begin) / double(Subject.Count);
  auto Ran = uint64_t(std::min((Clock - Subject.Begin) / Each, double(Subject.Count))) /
             Subject.Step * Subject.Step;
  if (Ran + Subject.Step < Subject.Count) {
    Reports.erase({Subject.End, Id});
    Subject.Count = Ran + Subject.Step;
    Subject.End = Subject.Begin + double(Subject.Count) * Each;
    report(Id, Subject);
  }
  return Progress{Subject.Begin, Ran};
}

std::optional<Message> SimulatedLoop::receive() {
  if (Reports.empty() || Reports.begin()->first.first > Clock)
    return std::nullopt;
  auto Next = Reports.extract(Reports.begin());
  Clock = std::max(Clock, transmit(Uplink, Next.key().first, Next.mapped().Bytes));
  work(On.Cost.StartUp / 4 + Next.mapped().Bytes * On.Cost.Transmission / 2);
  return std::move(Next.mapped().Content);
}

void SimulatedLoop::wait(Seconds Limit) {
  Seconds Next = Reports.empty() ? Clock + Limit : Reports.begin()->first.first;
  // No check can end a task here, so only a master with work of its own stops waiting.
  Clock = std::max(Clock, MasterComputes ? std::min(Next, Clock + std::max(Limit, 1e-7)) : Next);
}

/// Returns where the tasks of a proven loop end.
std::vector<uint64_t> SimulatedLoop::inspect(uint64_t Iterations) {
  work(Given.Loop.Inspection * double(Iterations) / On.Speed);
  std::vector<uint64_t> Ends(provenTasks(Iterations, Known.PerIteration, Slaves.size()));
  for (uint64_t Cut = 0, Left = Ends.size(); uint64_t &End : Ends)
    End = Cut += (Iterations - Cut) / Left--;
  return Ends;
}

SimulatedRegion SimulatedLoop::run() {
  constexpr Seconds Unlimited = std::numeric_limits<Seconds>::max() / 100;
  Chaos Calm(std::nullopt);
  Accounts Books{Timeline(false), std::vector<BlockStatistics>(1)};
  if (Done != 0 && Given.Native.upTo(Done) < ShortestTiming)
    timeSequentially(Done);
  for (uint64_t End = Given.Native.iterations(); Done < End;) {
    MasterComputes = canMasterCompute();
    // The caller compares the outcome with the loops inside, so only conflicts end a region.
    RegionRequest Asked{
        0, std::max(Done, Timed), End - Done, {MasterComputes, Unlimited, Unlimited}, On.Remote};
    std::vector<uint64_t> Ends = Given.IsProven ? inspect(End - Done) : std::vector<uint64_t>();
    Asked.ProvenEnds = Ends;
    RegionOutcome Ran =
        LoopRegion({*this, *this, *this, Schedule, Calm, Books}, Versions, Known, Asked)
            .run()
            .Outcome;
    uint64_t Next = Done + std::max<uint64_t>({Ran.GivenBack, Ran.Leftover, 1});
    if (Ran.Ending == Standing::Futile) {
      Known.OnSlaves.noteIdling(Ran.Wall);
      Known.OnSlaves.suspend(Clock, true);
      // Attempts that cost nothing would never end.
      Seconds Pause = std::max(Known.OnSlaves.resumesAt() - Clock, Clock / 4);
      Next = std::max(Next, Given.Native.firstAfter(Given.Native.upTo(Done) + Pause));
      Known.OnSlaves.resume();
      Known.Learnt.tryAgain();
    }
    timeSequentially(Next);
  }
  Result.Time = Clock;
  Result.SlaveBusy = std::min(std::ranges::max(Slaves, {}, &Slave::Busy).Busy, Clock);
  Result.Committed = Books.Blocks[0].Committed;
  Result.Squashed = Books.Blocks[0].Squashed;
  Result.Forecasts = Known.Learnt.forecasts();
  Result.Splits = Known.Learnt.splits();
  return Result;
}

} // namespace

SimulatedRegion simulateRegion(const RegionInput &Given, const Machine &On) {
  return SimulatedLoop(Given, On).run();
}

} // namespace specc::trace
