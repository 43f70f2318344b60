#include "policy/NestPolicy.h"

#include "policy/TeamPolicy.h"

#include <algorithm>
#include <utility>

namespace specc {
namespace {

constexpr Seconds LongestChunk = 1e-3;
/// Sweeps and regions follow one another untimed, but now and then an entry keeps the comparison
/// honest.
constexpr unsigned EntriesPerSample = 16;

/// The least remaining time for which a sweep can pay.
constexpr Seconds ShortestSweep = 60e-6;
constexpr Seconds StartOfWorkers = 0.3e-3;
/// Less time says little of a loop's speed.
constexpr Seconds ShortestSample = 10e-6;

/// Polly's tiles are this long, and a wavefront needs as many iterations to fill.
constexpr uint64_t FairTrial = 32;
/// Tiles can be thirty times slower than their loop, so trials grow to that length by this factor.
constexpr uint64_t TrialGrowth = 8;

/// Tracking costs an innermost loop more than this.
constexpr Seconds ShortestIteration = 15e-9;

/// The part of the whole run that failed trials may be expected to take.
constexpr double RiskShare = 0.02;

/// As a multiple of the time so far. The first iterations are a poor guide to a run's length.
constexpr double Foresight = 10;

Seconds shortestRegion(bool Remote) { return Remote ? ShortestRemoteRegion : ShortestLocalRegion; }

} // namespace

LoopPolicy::LoopPolicy(Nest &All, LoopHistory &Known, uint64_t Trips, Seconds Now)
    : All(All), Known(Known), Trips(Trips), EnteredAt(Now), Chunk(Known.Loop.Innermost ? 256 : 1),
      NeedsTiming(++Known.Entries % EntriesPerSample == 0 || Known.PerIteration == 0) {}

uint64_t LoopPolicy::expectedIterations() const {
  if (Done <= Trips && Trips != 0)
    return Trips - Done;
  return std::max(Done, Known.LastLength - std::min(Done, Known.LastLength));
}

bool LoopPolicy::hasLongIterations() const {
  return Known.PerIteration == 0 || Known.PerIteration > LongestChunk;
}

Decision LoopPolicy::decide(Seconds Now, const Circumstances &Process) {
  if (Owed != 0 || NeedsTiming)
    return {Decision::Sequential, Owed != 0 ? Owed : Chunk};
  if (std::optional<Decision> Tiles = planReordered(Decision::Tiled, Now, Process))
    return *Tiles;
  if (std::optional<Decision> Sweep = planSweep(Now, Process)) {
    Known.InPlace.resume();
    return *Sweep;
  }
  if (std::optional<Decision> Wave = planReordered(Decision::Wavefront, Now, Process))
    return *Wave;
  if (suitsTeam() && Now >= std::max(Known.InTeam.resumesAt(), All.GraceEnds) &&
      Process.canFormTeam()) {
    bool IsDue = !RegionRan && expectedTime() > ShortestTeamwork;
    return {IsDue ? Decision::InTeam : Decision::Sequential, Chunk};
  }
  // An entry's iterations may be nothing like the last one's, which only a loop that pays can risk.
  bool Measured = Done != 0 || Known.Loop.ComparesTrips ||
                  (Known.Paid.value_or(false) && (Trips != 0 || Known.Guessed));
  if (!RegionRan && Measured && Now >= Known.OnSlaves.resumesAt())
    if (std::optional<RegionTerms> Planned = planRegion(Now, Process)) {
      // Beside a master that computes, it does no harm to go on trying.
      Known.OnSlaves.resume(std::max(rival(), Planned->MasterComputes ? 1 : Backoff::LeastSpeedup));
      return {.Next = Decision::OnSlaves, .Terms = Terms = *Planned};
    }
  if (isBestLeftAlone(Now, Process))
    return Known.Loop.ComparesTrips && Done != 0 ? Decision{Decision::Sequential, Never}
                                                 : Decision();
  return {Decision::Sequential, Chunk};
}

// ---- Sequentially -----------------------------------------------------------

void LoopPolicy::beginSequential(Seconds Now, uint64_t Count) {
  ChunkStartedAt = Now;
  AtChunkStart = All.SoFar;
  bool IsLikely = chanceOnSlaves() == 1 || (Known.Loop.Sweeps && !Known.InPlace.isSuspended()) ||
                  Known.Tiles.Paid || Known.Wavefront.Paid;
  // Without a count, the past of the loops inside is as good a guess.
  All.Around = {IsLikely ? 1 : Around.Repeats * double(remaining().value_or(1)),
                Around.ClaimedUntil, IsLikely || Around.Promises};
  if (Known.Paid.value_or(false) && !Known.OnSlaves.isSuspended())
    All.Around.ClaimedUntil = Now + LongestChunk + 2 * double(Count) * Known.PerIteration;
}

/// Hooks can double the time of short inner loops. The slower version runs now and then, in case
/// those have grown or it has become the faster.
bool LoopPolicy::unhooks() const {
  constexpr double FasterPerSlower = 32;
  double UnhookedPerHooked = Known.hooksSlowIt() ? FasterPerSlower : 1 / FasterPerSlower;
  return Known.Loop.Unhooks && !All.Profiles && Known.Hooked.Wall > 2 * LongestChunk &&
         Known.Unhooked.Wall < UnhookedPerHooked * Known.Hooked.Wall;
}

uint64_t LoopPolicy::endSequential(Seconds Now, uint64_t Count, bool Left, Seconds InFaults) {
  All.Around = Around;
  Seconds Wall = Now - ChunkStartedAt;
  Known.Timed += Wall;
  if (Left)
    Count = std::min(Count, remaining().value_or(0));
  if (Known.Loop.Unhooks)
    (unhooks() ? Known.Unhooked : Known.Hooked).add(Count, Wall);
  if (All.SoFar.Long != AtChunkStart.Long)
    Known.Hooked = Known.Unhooked = {};
  if (std::exchange(Owed, 0) == 0 && Wall < LongestChunk / 2)
    Chunk *= Wall < LongestChunk / 100 ? 4 : 2;
  else if (Wall > 4 * LongestChunk)
    Chunk = std::max<uint64_t>(Chunk / 4, 1);
  NeedsTiming = SweepFailed = RegionRan = false;
  Done += Count;
  if (Count == 0)
    return 0;

  auto Inside = [&](Seconds Nest::Totals::*Total) {
    return All.SoFar.*Total - AtChunkStart.*Total;
  };
  Seconds Work = Wall - Inside(&Nest::Totals::Wall) + Inside(&Nest::Totals::Work);
  // Failed trials of the loops inside it are no part of its own time.
  Wall = std::max(Wall - Inside(&Nest::Totals::Lost), Wall / 100);
  // Longer chunks say more.
  double Weight = std::exchange(Known.Guessed, false) || Known.PerIteration == 0
                      ? 1
                      : std::clamp(Wall / LongestChunk, 0.1, 0.5);
  Known.PerIteration += Weight * (Wall / double(Count) - Known.PerIteration);
  // Faults in regions further in are a clone's doing.
  if (Inside(&Nest::Totals::Wall) == 0)
    All.FaultShare +=
        std::min(Wall / LongestChunk, 1.0) / 4 * (std::min(InFaults / Wall, 1.0) - All.FaultShare);
  Known.InnerWork = (1 - Weight) * Known.InnerWork + Work;
  Known.InnerWall = (1 - Weight) * Known.InnerWall +
                    std::max(Wall - Inside(&Nest::Totals::Promised), Wall / All.Cores);
  Known.SweepableShare +=
      Weight * (std::min(Inside(&Nest::Totals::Sweepable) / Work, 1.0) - Known.SweepableShare);
  Latest = {double(Count), Wall};
  judgeTrial(Now, Wall / double(Count));
  Known.InPlace.noteSequential(Count, Wall);
  Known.OnSlaves.noteSequential(Count, Wall);
  Known.InTeam.noteSequential(Count, Wall);
  return Count;
}

/// The original loop may be faster than the runtime's copy, so it gets back what is left once no
/// attempt is due, unless the hooks inside it slow it. A nest is kept unless a whole entry was
/// short, since its iterations may change.
bool LoopPolicy::isBestLeftAlone(Seconds Now, const Circumstances &Process) const {
  constexpr Seconds LongNest = 50e-3;
  bool Short = Known.LastWhole != 0 && std::max(Known.LastWhole, expectedTime()) < LongNest &&
               Trips <= 2 * Known.LastLength && Known.Entries % EntriesPerSample != 0;
  if (All.Profiles || (Done == 0 && !Known.Loop.ComparesTrips) || Known.hooksSlowIt() ||
      (Known.Loop.Leads && Known.SweepableShare > 0.5) ||
      expectedTime() > Foresight * (Now - All.StartedAt))
    return false;
  // Without a count it may go on for ever, so it takes more to give up on it.
  if (Trips == 0)
    return Known.Timed > LongNest &&
           (Known.PerIteration < ShortestIteration || Known.OnSlaves.keepsFailing());
  if (Known.OnSlaves.resumesAt() > Now + expectedTime() && Known.Paid == false)
    return !Known.Loop.runsInPlace() || Known.Loop.Innermost || Short;
  return (Known.Loop.Innermost || Short) && !planRegion(Now, Process);
}

long LoopPolicy::leave(Seconds Now, bool Finished, long Countdown) {
  /// The time between looks at a short loop.
  constexpr Seconds QuietTime = 2e-3;
  if (OnTrial)
    judgeTrial(Now, OnTrial->Before);
  Known.LastLength = Finished ? Done : Trips;
  if (Finished)
    Known.LastWhole = Now - EnteredAt;
  Seconds Whole = Now - EnteredAt + (Finished ? 0 : expectedTime());
  Known.Covered += Whole;
  if (!UsedSlaves && !Known.SweepPaid && !Known.Tiles.Paid && !Known.Wavefront.Paid &&
      !Known.Paid.has_value()) {
    // Half, since a measurement counts for more than a promise.
    Seconds Saving = chanceOnSlaves() / 2 * (Now - EnteredAt) *
                     (1 - rival() / speedupOnSlaves(std::max(Whole, 1e-9)));
    All.SoFar.Promised = std::max(All.SoFar.Promised, AtEntry.Promised + Saving);
  }

  Whole = std::max(Whole, double(Trips) * Known.PerIteration);
  Seconds Shortest = Known.Loop.runsInPlace() ? ShortestSweep : ShortestLocalRegion / 2;
  All.SoFar.Long += Whole < Shortest ? 0 : Whole;
  if (Known.Loop.Sweeps && !Known.Loop.Innermost && Whole > ShortestTeamSweep &&
      (Whole < ShortestRemoteRegion || Known.Paid == false))
    All.SoFar.Sweepable = AtEntry.Sweepable + Whole;
  double Next = 0;
  if (Known.Loop.ComparesTrips)
    Next = Whole > Shortest ? double(Countdown) : 1.5 * double(Trips);
  else if (Whole < Shortest)
    Next = QuietTime / std::max(Whole, 1e-8) * double(std::max<uint64_t>(Trips, 1));
  return long(std::min(Next, double(Never)));
}

// ---- In place ---------------------------------------------------------------

std::optional<Decision> LoopPolicy::planSweep(Seconds Now, const Circumstances &Process) const {
  constexpr Seconds ChunkTime = 40e-6;
  constexpr double MostChunksEach = 16;
  if (!Known.Loop.Sweeps || SweepFailed || NearsExit || Known.Guessed ||
      expectedTime() < ShortestSweep || expectedIterations() < 2 ||
      Now < Known.InPlace.resumesAt() || !canRisk(Now, StartOfWorkers) || !Process.canSweep())
    return std::nullopt;
  uint64_t Workers = All.Cores;
  auto Count = uint64_t(std::min(double(expectedIterations()),
                                 All.Cores * std::max(LongestSweep / Known.PerIteration, 4.0)));
  // The inspector's time is lost if it refutes the sweep, and may be far longer than short
  // iterations.
  if (Seconds Trial = Known.PerIteration < ChunkTime ? LongestChunk / 2 : 30 * LongestChunk;
      !Known.SweepPaid)
    Count = std::min(Count, std::max(uint64_t(Trial / Known.PerIteration), 16 * Workers));
  double Each = double(Count) * Known.PerIteration / All.Cores / ChunkTime;
  return Decision{Decision::InPlace, Count,
                  Workers * uint64_t(std::clamp(Each, 1.0, MostChunksEach))};
}

Seconds LoopPolicy::noteSweep(Seconds Now, Seconds Wall, const SweepOutcome &Swept) {
  // A single iteration may be in the way, such as that of the pivot's row.
  constexpr unsigned MostRefutations = 4;
  Done += Swept.Iterations;
  Latest = Swept.Iterations == 0 ? Latest : Backoff::Stretch();
  NearsExit = Swept.NearsExit;
  // Workers that wait for memory are busy, too, so their time is only a bound.
  Seconds Sequential = double(Swept.Iterations) * Known.PerIteration;
  Seconds Work = std::min(Swept.Work, Sequential);
  All.noteParallel(Wall, Work);
  All.SoFar.Lost += std::max(Wall - Work, 0.0);
  // One slow sweep after a good one is likely to be another process's doing.
  Known.InPlace.noteParallel(Swept.Iterations, Work, Known.SweepPaid ? std::min(Wall, Work) : Wall);
  if (Swept.Refuted == 0)
    Known.SweepPaid = Work > Wall;
  if (Swept.Iterations != 0) {
    Known.Refutations = 0;
    Known.PerIteration = Swept.Work / double(Swept.Iterations);
  } else if (Swept.Refuted != 0) {
    ++Known.Refutations;
    if (Known.Refutations <= MostRefutations && canRisk(Now, Known.Refutations * Wall)) {
      Owed = Swept.Refuted;
      return Work;
    }
  }
  if (Swept.Refuted != 0 || Known.InPlace.isLosing(LongestChunk)) {
    Known.InPlace.suspend(Now, Swept.Refuted != 0);
    // The iterations may only have grown longer, and slaves must not take the loop for that.
    NeedsTiming = Swept.Refuted == 0;
  }
  SweepFailed = Swept.Iterations == 0;
  return Work;
}

// ---- Reordered --------------------------------------------------------------

double LoopPolicy::alternativeTo(Decision::Way Which) const {
  constexpr double UsualEfficiency = 0.9;
  if (Which == Decision::Wavefront)
    return 1;
  double Other = 1;
  if (Known.Loop.HasWavefront && Known.Wavefront.Paid)
    Other = Known.Wavefront.Speedup;
  else if (sweepsWork() || (Known.Loop.HasWavefront && !Known.Wavefront.Account.isSuspended()))
    Other = UsualEfficiency * All.Cores / rival();
  else if (chanceOnSlaves() == 1)
    Other = speedupOnSlaves(std::max(expectedTime(), ShortestSweep)) / rival();
  return std::max(Other, 1.0);
}

std::optional<Decision> LoopPolicy::planReordered(Decision::Way Which, Seconds Now,
                                                  const Circumstances &Process) const {
  const Reordering &Past = historyOf(Which);
  bool Tiled = Which == Decision::Tiled;
  uint64_t Left = expectedIterations();
  uint64_t Workers = All.Cores;
  if (!(Tiled ? Known.Loop.HasTiles : Known.Loop.HasWavefront && !sweepsWork()) || NearsExit ||
      Known.Guessed || expectedTime() < ShortestSweep || Left < 2 * Workers ||
      Now < Past.Account.resumesAt() || !canRisk(Now, StartOfWorkers) || !Process.canSweep())
    return std::nullopt;
  bool IsTrial = !Past.Paid || Known.Entries % EntriesPerSample == 0;
  if (IsTrial && (Known.Timed < ShortestTiming || Latest.Wall < ShortestSample))
    return Decision{Decision::Sequential, Chunk};

  bool InChunks = Tiled && Known.Loop.Sweeps && !Known.TilesAreWhole;
  uint64_t Each =
      Tiled ? std::clamp<uint64_t>(TrialGrowth * Past.Longest, 1, FairTrial) : FairTrial;
  double Count = double(Each) * std::max(InChunks ? double(Workers) : 1.0,
                                         2 * LongestChunk / FairTrial / Known.PerIteration);
  if (Past.Paid)
    Count = std::max(Count, std::min(4 * double(Past.Longest),
                                     Past.Speedup * LongestSweep / Known.PerIteration));
  else // A trial leaves iterations to run better if it fails.
    Count = std::min(Count, double(std::max(Left / 4, std::min(2 * Workers, Left - 1))));
  Decision Made{Which, Count * 1.25 > double(Left) && Past.Paid ? Left : uint64_t(Count)};
  if (IsTrial)
    Made.Count = std::min(Made.Count, Left - 1 - Left / 64);
  if (InChunks)
    Made.Chunks = Workers * std::clamp<uint64_t>(Made.Count / (2 * FairTrial * Workers), 1, 4);
  return Made;
}

Seconds LoopPolicy::noteReordered(Seconds Now, Seconds Wall, const Decision &Made,
                                  const SweepOutcome &Ran) {
  Reordering &Past = historyOf(Made.Next);
  Past.Account.resume();
  Done += Ran.Iterations;
  NearsExit = Ran.NearsExit;
  if (Ran.Iterations == 0) {
    All.SoFar.Lost += Wall;
    Owed = Ran.WasUndone ? Ran.Refuted : 0;
    if (Ran.Refuted != 0 && Made.Chunks != 0) {
      Known.TilesAreWhole = true;
    } else if (Ran.Refuted != 0) {
      Past.Account.noteParallel(0, 0, Wall);
      Past.Account.suspend(Now, true);
      Past.Paid = false;
    }
    return 0;
  }

  Backoff::Stretch Before = std::exchange(Latest, {});
  Backoff::Stretch Whole{double(Ran.Iterations), Wall};
  bool IsTimed = Before.Wall >= ShortestSample && Done != Trips;
  // Otherwise the last measurement holds, unless a wavefront's workers mostly waited.
  Seconds Work = IsTimed ? Whole.Iterations * Before.Wall / Before.Iterations
                 : Made.Next == Decision::Wavefront && Ran.Work < Wall ? Ran.Work
                                                                       : Past.Speedup * Wall;
  All.noteParallel(Wall, Work * rival());
  if (!IsTimed) {
    settle(Made.Next, Now, Whole, Work);
    return Work;
  }
  OnTrial = {Made.Next, Whole, Before.Wall / Before.Iterations};
  Seconds Sample = std::clamp(Wall / 32, 2 * ShortestSample, LongestChunk / 2);
  Owed = 1 + uint64_t(Sample * Whole.Iterations / (Wall * All.Cores));
  return Work;
}

/// Iterations often grow or shrink steadily, so the mean of both ends stands for those between.
void LoopPolicy::judgeTrial(Seconds Now, Seconds After) {
  if (!OnTrial)
    return;
  auto [Which, Ran, Before] = *std::exchange(OnTrial, std::nullopt);
  Seconds Work = Ran.Iterations * (Before + After) / 2;
  historyOf(Which).Speedup = Work / Ran.Wall;
  settle(Which, Now, Ran, Work);
}

void LoopPolicy::settle(Decision::Way Which, Seconds Now, Backoff::Stretch Ran, Seconds Work) {
  Reordering &Past = historyOf(Which);
  Seconds Otherwise = Work / alternativeTo(Which);
  All.SoFar.Lost += std::max(Ran.Wall - Otherwise, 0.0);
  Past.Account.noteParallel(uint64_t(Ran.Iterations), Otherwise, Ran.Wall);
  Past.Paid = !Past.Account.isLosing(0);
  bool GoesOn = Which == Decision::Tiled && Past.Longest < uint64_t(Ran.Iterations) &&
                Ran.Iterations < FairTrial && canRisk(Now, TrialGrowth * (Ran.Wall - Otherwise));
  Past.Longest = Past.Paid || GoesOn ? std::max(Past.Longest, uint64_t(Ran.Iterations)) : 0;
  if (!Past.Paid && !GoesOn)
    Past.Account.suspend(Now, true);
}

// ---- In a team --------------------------------------------------------------

/// Iterations that can go to slaves as they are need no team.
bool LoopPolicy::suitsTeam() const {
  constexpr double LeastAdvantage = 1.2;
  bool NeedEachOther = chanceOnSlaves() < 1 || (Known.Loop.HasWavefront && !Known.Paid.has_value());
  return Known.Loop.Leads && NeedEachOther && expectedIterations() >= 2 &&
         (Trips == 0 || expectedTime() > ShortestTeamwork) &&
         speedupInTeam(Known.SweepableShare, All.Cores) > LeastAdvantage * rival();
}

void LoopPolicy::noteTeam(Seconds Now, const RegionOutcome &Region) {
  RegionRan = true;
  Latest = {};
  Done += Region.Iterations;
  if (Region.Wall == 0)
    return;
  All.noteParallel(Region.Wall, Region.Work);
  All.SoFar.Lost += std::max(Region.Wall - Region.Work, 0.0);
  Known.InTeam.resume();
  Known.InTeam.noteParallel(Region.Iterations, Region.Work, Region.Wall);
  if (Region.Ending == Standing::Paying)
    return;
  Known.InTeam.noteIdling(std::min(Region.Wall, 3 * ShortestTeamwork));
  Known.InTeam.suspend(Now, true);
}

// ---- On slaves --------------------------------------------------------------

Seconds LoopPolicy::horizon() const {
  return expectedTime() + std::max(Known.Covered, (Around.Repeats - 1) * expectedTime());
}

bool LoopPolicy::canRisk(Seconds Now, Seconds Stake) const {
  Seconds Elapsed = Now - All.StartedAt;
  return Stake <= RiskShare * (Elapsed + std::min(horizon(), Foresight * Elapsed));
}

double LoopPolicy::rival() const {
  return Known.InnerWall == 0 ? 1 : std::max(Known.InnerWork / Known.InnerWall, 1.0);
}

double LoopPolicy::chanceOnSlaves() const {
  constexpr double InDoubt = 0.25;
  if (!Known.Loop.Speculates)
    return 0;
  return Known.Paid.value_or(!Known.Loop.Doubtful && !Known.Loop.Innermost) ? 1 : InDoubt;
}

/// For a region of that length. One of the shortest length only makes up for its start and end.
double LoopPolicy::speedupOnSlaves(Seconds Length) const {
  double Steady = 1 + (All.Cores - 1) / Pace::UsualTrackingCost;
  return Length / (Length / Steady + shortestRegion(All.Remote) * (1 - 1 / Steady));
}

std::optional<RegionTerms> LoopPolicy::planRegion(Seconds Now, const Circumstances &Process) const {
  // What it takes to see a region fail.
  constexpr double TrialIterations = 4;
  constexpr Seconds TrialTime = 5e-3;
  constexpr Seconds FirstTerm = 40e-3;
  // Of a loop that has never been tried.
  constexpr double LeastRisk = 0.2;

  double Chance = chanceOnSlaves();
  if ((Known.Timed < ShortestTiming && !Known.Guessed) || expectedIterations() < 2 ||
      Known.PerIteration < ShortestIteration || (Chance < 1 && Now < Around.ClaimedUntil))
    return std::nullopt;
  double Rival = rival();
  Seconds Prize = Chance * horizon() * (1 - Rival / speedupOnSlaves(expectedTime() * Rival));
  if (Prize <= 0 || !Process.canSpeculate())
    return std::nullopt;

  bool Beside = Process.canMasterCompute();
  if (!Beside && Now + expectedTime() / 2 < All.GraceEnds)
    return std::nullopt;
  // Slaves start cold, and must first fault in or fetch the pages that they use.
  Seconds Cold = All.Remote ? ColdRemoteSlaves : Beside ? 1e-3 : 10e-3;
  Seconds Start = Process.costOfStarting();
  // A master that computes forgoes only what the loops inside would have gained.
  // One that only commits waits for the tasks, which may have grown long in earlier regions.
  Seconds Failure =
      Start + TrialTime +
      (Beside ? TrialIterations * Known.PerIteration * (Rival - 1)
              : TrialIterations * std::max(Known.PerIteration, Known.Learnt.Sizer.target()));
  double Risk = Known.Paid.has_value() ? 1 - Chance : std::max(1 - Chance, LeastRisk);
  // The trials of all loops share one allowance.
  Seconds Debt = std::max(All.SoFar.Wall - All.SoFar.Work, 0.0);
  if (Prize < Start + Risk * Failure ||
      !canRisk(Now, std::max((1 - Chance) * Failure, Risk * (Start + TrialTime)) + Risk * Debt))
    return std::nullopt;
  return RegionTerms{Beside, Start + Cold + RiskShare / 4 * (Now - All.StartedAt + expectedTime()),
                     Term * std::max({FirstTerm, 4 * Cold, 16 * All.Cores * Known.PerIteration}),
                     All.FaultShare};
}

void LoopPolicy::noteRegion(Seconds Now, const RegionOutcome &Region) {
  RegionRan = true;
  Latest = {};
  Done += Region.Iterations;
  Owed = std::max(Region.GivenBack, Region.Leftover);
  if (Region.Wall == 0)
    return;
  UsedSlaves = true;
  All.noteParallel(Region.Wall, Region.Work);
  All.SoFar.Lost += std::max(Region.Wall - Region.Work, 0.0);
  // One bad stretch does not undo many good ones.
  Known.RecentGain = Known.RecentGain / 2 + Region.Work - Backoff::LeastSpeedup * Region.Wall;
  Known.Paid = Known.RecentGain > 0;
  bool Idles = Region.Ending == Standing::Poor && Terms.MasterComputes;
  if (Idles)
    Known.OnSlaves.noteIdling(Region.Wall);
  if (Idles || Region.Ending >= Standing::Losing || Known.OnSlaves.isLosing(Terms.Allowance))
    Known.OnSlaves.suspend(Now,
                           Idles || Region.Ending == Standing::Futile || Region.GivenBack != 0);
  NeedsTiming = Known.OnSlaves.isSuspended();
  Term *= Region.Ending == Standing::Paying ? 1 : 2;
  Known.Learnt.tryAgain();
}

} // namespace specc
