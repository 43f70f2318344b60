#include "Trace/Region.h"

#include "scheduling/Payoff.h"
#include "scheduling/Scheduler.h"
#include "scheduling/Strategy.h"

#include <algorithm>
#include <deque>
#include <queue>

namespace specc::trace {
namespace {

constexpr double MessageBytes = 250;

std::vector<Patch> patchesOf(const std::vector<Need> &Needs) {
  std::vector<Patch> All;
  All.reserve(Needs.size());
  for (uint32_t Nothing = 0; const Need &Each : Needs)
    All.push_back(Patch::of(alignDown(Each.Word, sizeof Nothing), &Nothing, sizeof Nothing));
  return All;
}

class Region {
public:
  Region(const RegionInput &Given, const Machine &On);
  RegionOutcome run();

private:
  struct Piece {
    uint64_t First = 0, Count = 0;
    /// The first iteration that was not committed when its latest attempt began.
    uint64_t Base = 0;
    bool Attempted = false, Forecasts = false, HasForecast = false, Split = false, HeadDone = false;
    std::vector<Address> Watched;
    Seconds Duration = 0;
  };

  struct Event {
    Seconds When = 0;
    TaskId Attempt = 0;
    bool IsForecast = false;
    double Bytes = 0;
    bool operator<(const Event &Other) const { return When > Other.When; }
  };

  struct Slave {
    /// When each of its attempts ends.
    std::map<TaskId, Seconds> Ends;
    bool HasMemory = false;
    double LinesSeen = 0;
  };

  const Pattern &patternAt(uint64_t Iteration) const;
  double linesOf(const Piece &Subject, bool Written) const;
  void work(Seconds Time) {
    Clock += Time;
    Result.MasterBusy += Time;
  }
  /// Returns when the bytes have arrived.
  Seconds transmit(Seconds &Link, Seconds From, double Bytes) const;
  Seconds bringUpToDate(Slave &Target, const Piece &Subject, Seconds From);
  Seconds withHelpers(Seconds Start, Seconds Alone);
  void extend();
  void dispatch();
  void issue(const Scheduler::Action &Start);
  void receive(const Event &Arrived);
  bool isPredicted(const Piece &Subject, const Need &Read) const;
  std::vector<Need> staleReads(const Piece &Subject) const;
  void settle();
  void settleConflict(const std::vector<Need> &Stale);
  void commitOldest();
  void dropAll();
  void suspend();

  const RegionInput &Given;
  const Machine &On;
  specc_block Versions{};
  Scheduler Schedule;
  Strategy Learnt;
  Payoff Account;
  Seconds ResumedAt = 0;
  std::deque<Piece> Pieces;
  std::priority_queue<Event> Events;
  std::vector<Slave> Slaves;
  /// When each sub-master's helpers are free.
  std::vector<Seconds> Helpers;
  uint64_t Cut;
  double LinesCommitted = 0;
  Seconds Clock = 0, Downlink = 0, Uplink = 0;
  RegionOutcome Result;
};

Region::Region(const RegionInput &Given, const Machine &On)
    : Given(Given), On(On), Slaves(On.Slaves), Cut(Given.First) {
  specc_task *Exists = [](char *, unsigned long) { return 0; };
  Versions.forecast = Given.Loop.Forecast ? Exists : nullptr;
  Versions.tail = Given.Loop.Tail ? Exists : nullptr;
  for (unsigned Each = 0; Each < On.Slaves; ++Each)
    Schedule.addSlave(Each);
  Learnt.Sizer.Hinted = On.Ideal ? 1e-9 : On.Advice.TaskTime;
  Learnt.Sizer.begin(Given.Native.of(0, std::max<uint64_t>(Cut, 1)) /
                         double(std::max<uint64_t>(Cut, 1)),
                     On.Remote, On.Slaves);

  uint64_t Left = Given.Native.iterations() - Cut;
  if (Given.Loop.Delegating && Left < On.Slaves &&
      Given.Native.of(Cut, Left) > ShortestDelegatingIteration * double(Left))
    Helpers.resize(std::min<uint64_t>({On.Submasters, Left, On.Slaves - Left}));
}

const Pattern &Region::patternAt(uint64_t Iteration) const {
  Seconds When = Given.Start + Given.Native.upTo(Iteration) * On.Speed;
  return *std::ranges::min_element(
      Given.Patterns, {}, [&](const Pattern &Each) { return std::abs(Each.Source->Start - When); });
}

double Region::linesOf(const Piece &Subject, bool Written) const {
  const Pattern &Seen = patternAt(Subject.First);
  return Written ? Seen.FixedWrites + Seen.Writes * double(Subject.Count)
                 : Seen.FixedReads + Seen.Reads * double(Subject.Count);
}

Seconds Region::transmit(Seconds &Link, Seconds From, double Bytes) const {
  Link = std::max(Link, From) + Bytes / On.Bandwidth;
  return Link + On.Latency;
}

/// A remote slave fetches all of the program's memory once, and then follows the journal.
Seconds Region::bringUpToDate(Slave &Target, const Piece &Subject, Seconds From) {
  constexpr double BytesPerFetch = 2 * MiB;
  constexpr double RefetchedBlocks = 3;
  constexpr double BlockBytes = 64 * KiB;
  double Behind = LinesCommitted - std::exchange(Target.LinesSeen, LinesCommitted);
  double Own = linesOf(Subject, true);
  // Scratch lines count once, however often they have been written.
  double Scratch = patternAt(Subject.First).FixedWrites;
  Behind = std::min(Behind, Scratch + Behind * (1 - Scratch / std::max(Own, 1.0)));
  double Bytes = Behind * sizeof(Patch);
  double Fetches = 0;
  if (!std::exchange(Target.HasMemory, true)) {
    Bytes = double(patternAt(Subject.First).Source->Memory);
    Fetches = RefetchedBlocks + Bytes / BytesPerFetch;
  } else if (Behind > (On.Advice.CombinedLines != 0 ? On.Advice.CombinedLines
                                                    : double(combinedLines(size_t(Own))))) {
    Bytes = RefetchedBlocks * BlockBytes + Own * LineSize;
    Fetches = RefetchedBlocks;
  } else {
    work(Bytes * On.Cost.Transmission / 2);
  }
  // The companion process serves fetches, so they take none of the master's time.
  Seconds Arrival = transmit(Downlink, Clock, Bytes) - Clock;
  return Fetches == 0 ? std::max(From, Clock + Arrival)
                      : From + std::max(Arrival, Bytes * On.Cost.Transmission) +
                            Fetches * (2 * On.Latency + On.Cost.StartUp);
}

/// The idle slaves are shared evenly among the sub-masters. Other tasks run alone until one ends.
Seconds Region::withHelpers(Seconds Start, Seconds Alone) {
  auto Free = std::ranges::min_element(Helpers);
  if (Free == Helpers.end() || *Free > Start + Alone)
    return Start + Alone;
  auto Idle = unsigned(On.Slaves - (Given.Native.iterations() - Given.First));
  Seconds From = std::max(*Free, Start);
  return *Free = From + (Start + Alone - From) / Given.NestedSpeedup(1 + Idle / Helpers.size());
}

void Region::issue(const Scheduler::Action &Start) {
  Piece &Subject = Pieces[Start.Piece - Schedule.oldest()];
  const Pattern &Seen = patternAt(Subject.First);
  Seconds Native = Given.Native.of(Subject.First, Subject.Count);
  double Log = On.Remote ? Seen.Log * double(Subject.Count) : 0;
  if (!Subject.HeadDone) {
    Result.Squashed += std::exchange(Subject.Attempted, true) ? 1 : 0;
    Subject.Base = Pieces.front().First;
    Subject.Forecasts = Learnt.forecasts();
    Subject.Split = Learnt.splits();
    Subject.Watched = Learnt.Values.addresses();
  }

  double Sent = MessageBytes + (Subject.HeadDone ? Log : 0);
  work(On.Cost.StartUp / 4 + Sent * On.Cost.Transmission / 2);
  Slave &Target = Slaves[Start.Slave];
  std::erase_if(Target.Ends, [&](const auto &Each) { return Each.second < Clock; });
  Seconds Begin = transmit(Downlink, Clock, Sent) + On.Cost.StartUp / 2;
  for (auto [Attempt, End] : Target.Ends)
    Begin = std::max(Begin, End);
  Begin = On.Remote ? bringUpToDate(Target, Subject, Begin) : Begin;

  if (Subject.HeadDone) {
    Events.push({Target.Ends[Start.Attempt] = Begin + Native * Seen.Tail, Start.Attempt, false,
                 MessageBytes});
    return;
  }
  if (Subject.Forecasts)
    Events.push({Begin += Native * Seen.Forecast, Start.Attempt, true, MessageBytes});
  Subject.Duration =
      On.Ideal ? Native
               : Seen.Fixed / On.Speed + Native * (Subject.Split ? Seen.Head : Seen.Tracked);
  double Returned = MessageBytes +
                    (linesOf(Subject, false) + linesOf(Subject, true)) * sizeof(Patch) +
                    Seen.Effects * double(Subject.Count) + (Subject.Split ? Log : 0);
  Seconds End = Subject.Split ? Begin + Subject.Duration : withHelpers(Begin, Subject.Duration);
  Events.push({Target.Ends[Start.Attempt] = End + Returned * On.Cost.Transmission / 2,
               Start.Attempt, false, Returned});
}

void Region::dispatch() {
  for (const Scheduler::Action &Next : Schedule.takeActions()) {
    if (Next.What == Scheduler::Action::Kind::Start) {
      issue(Next);
      continue;
    }
    work(On.Cost.StartUp / 4);
    Seconds &End = Slaves[Next.Slave].Ends[Next.Attempt];
    End = std::min(End, Clock + On.Latency + On.Cost.Deletion);
  }
}

void Region::extend() {
  Schedule.setDepth(Learnt.queueDepth(On.Remote, On.Advice.QueueDepth));
  while (Cut < Given.Native.iterations() && Schedule.hasRoom()) {
    if (!Pieces.empty() && Learnt.forecasts() && Pieces.back().Forecasts &&
        !Pieces.back().HasForecast)
      return;
    Pieces.push_back({Cut, Learnt.Sizer.next(Given.Native.iterations() - Cut, On.Slaves)});
    Cut += Pieces.back().Count;
    Schedule.append();
    dispatch();
  }
}

void Region::receive(const Event &Arrived) {
  std::optional<Position> Where =
      Arrived.IsForecast ? Schedule.pieceOf(Arrived.Attempt) : Schedule.finish(Arrived.Attempt);
  if (!Where)
    return;
  Clock = std::max(Clock, transmit(Uplink, Arrived.When, Arrived.Bytes));
  work(On.Cost.StartUp / 4 + Arrived.Bytes * On.Cost.Transmission / 2);
  if (!Arrived.IsForecast)
    return;
  Piece &Subject = Pieces[*Where - Schedule.oldest()];
  Subject.HasForecast = true;
  std::vector<Need> Covered =
      patternAt(Subject.First).needsOf(Subject.First, Subject.First + Subject.Count, Subject.Count);
  std::erase_if(Covered, [](const Need &Each) { return !Each.Foreseen; });
  Learnt.noteForecast(patchesOf(Covered));
}

/// The predictors learn from the first part of the word's recorded values, and must get a later
/// one.
bool Region::isPredicted(const Piece &Subject, const Need &Read) const {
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

std::vector<Need> Region::staleReads(const Piece &Subject) const {
  std::vector<Need> Stale =
      patternAt(Subject.First).needsOf(Subject.Base, Subject.First, Subject.Count);
  std::erase_if(Stale, [&](const Need &Each) {
    return (Subject.Forecasts && Each.Foreseen) || (Subject.Split && !Each.InHead) ||
           isPredicted(Subject, Each);
  });
  return Stale;
}

void Region::dropAll() {
  Result.Squashed += std::ranges::count_if(Pieces, &Piece::Attempted);
  Cut = Pieces.front().First;
  Pieces.clear();
  Schedule.dropFrom(Schedule.oldest());
}

/// The master runs the loop by itself until the next attempt is due.
void Region::suspend() {
  dropAll();
  Account.noteParallel(0, 0, std::min(Clock - ResumedAt, 10e-3));
  Account.suspend(Clock, true);
  // Attempts that cost nothing would never end.
  Seconds Pause = std::max(Account.resumesAt() - Clock, Clock / 4);
  uint64_t Next = Given.Native.firstAfter(Given.Native.upTo(Cut) + Pause);
  ResumedAt = Clock += Given.Native.of(Cut, Next - Cut);
  Cut = Next;
  Account.resume();
  Learnt.tryAgain();
}

void Region::settleConflict(const std::vector<Need> &Stale) {
  if (Learnt.noteConflict(Versions, patchesOf(Stale))) {
    dropAll();
    return;
  }
  // Whatever else has read the same stale word falls with it.
  for (size_t Index = 0; Index < Pieces.size(); ++Index)
    if (std::vector<Need> Theirs = staleReads(Pieces[Index]);
        Pieces[Index].Attempted && Pieces[Index].Base < Pieces.front().First &&
        std::ranges::count(Theirs, Stale.front().Word, &Need::Word) != 0)
      Schedule.redo(Schedule.oldest() + Index);
}

void Region::commitOldest() {
  const Piece &Oldest = Pieces.front();
  double Lines = linesOf(Oldest, false) + linesOf(Oldest, true);
  work(Lines * On.Cost.Update);
  LinesCommitted += linesOf(Oldest, true);
  Learnt.noteCommit(Oldest.Base != Oldest.First);
  Learnt.Sizer.noteCommit(
      Oldest.Count, Oldest.Duration,
      Oldest.Split ? uint64_t(patternAt(Oldest.First).Log * double(Oldest.Count)) : 0,
      On.Ideal ? 0 : size_t(Lines));
  ++Result.Committed;
  Pieces.pop_front();
  Schedule.retire();
}

void Region::settle() {
  while (!Schedule.empty() && Schedule.isFinished(Schedule.oldest())) {
    Piece &Oldest = Pieces.front();
    if (std::vector<Need> Stale = staleReads(Oldest); !Stale.empty())
      settleConflict(Stale);
    else if (Oldest.Split && !std::exchange(Oldest.HeadDone, true))
      Schedule.redo(Schedule.oldest());
    else
      commitOldest();
  }
}

RegionOutcome Region::run() {
  for (extend(); !Schedule.empty(); extend()) {
    Event Next = Events.top();
    Events.pop();
    receive(Next);
    settle();
    if (Learnt.waits() && !Pieces.empty())
      suspend();
    dispatch();
  }
  // On one host, the master takes its time from the slaves' cores.
  Result.Time = Clock + (On.Remote ? 0 : Result.MasterBusy / On.Slaves);
  Result.Forecasts = Learnt.forecasts();
  Result.Splits = Learnt.splits();
  return Result;
}

} // namespace

RegionOutcome simulateRegion(const RegionInput &Given, const Machine &On) {
  return Region(Given, On).run();
}

} // namespace specc::trace
