#include "Simulate/LoopModel.h"

#include <algorithm>
#include <numeric>

namespace specc::trace {

Durations::Durations(const std::vector<Chunk> &Chunks, double Scale) {
  // A chunk that left the loop does not know its count, so it goes by the pace before it.
  for (auto [Count, Time] : Chunks) {
    Chunk Last = Ends.back();
    if (Count == 0 && Last.Time > 0)
      Count = uint64_t(Time * Scale / Last.Time * double(Last.Count));
    if (Count == 0 && Last.Count != 0)
      Ends.back().Time += Time * Scale;
    else
      Ends.push_back({Last.Count + std::max<uint64_t>(Count, 1), Last.Time + Time * Scale});
  }
}

Seconds Durations::upTo(uint64_t Iteration) const {
  auto After = std::ranges::upper_bound(Ends, Iteration, {}, &Chunk::Count);
  if (After == Ends.end())
    return Ends.back().Time;
  const Chunk &Before = After[-1];
  return Before.Time + (After->Time - Before.Time) * double(Iteration - Before.Count) /
                           double(After->Count - Before.Count);
}

uint64_t Durations::firstAfter(Seconds Time) const {
  auto After = std::ranges::upper_bound(Ends, Time, {}, &Chunk::Time);
  return After == Ends.end() ? iterations() : After->Count;
}

Pattern::Pattern(const Sample &Seen) : Source(&Seen) {
  struct Totals {
    double Tasks = 0, Count = 0, Native = 0, Tracked = 0, Forecast = 0, Head = 0, Tail = 0,
           Reads = 0, Writes = 0, Log = 0, Effects = 0;
  } Short, Long;
  Durations Native(Seen.Native);
  Unit = Seen.Tasks.front().Count;
  Leaps = Seen.Tasks.front().Leaps;
  uint64_t First = 0;
  for (const SampledTask &Task : Seen.Tasks) {
    // The first task has nothing before it, and finds the slave cold.
    bool Warm = First != 0 || Seen.Tasks.size() == 1;
    if (First != 0 && Task.Count == Unit)
      Cycle.push_back(&Task);
    First += Task.Count;
    if (!Warm || Task.Leaves || First > Native.iterations())
      continue;
    Totals &Sum = Task.Count == Unit ? Short : Long;
    Sum = {Sum.Tasks + 1,
           Sum.Count + double(Task.Count),
           Sum.Native + Native.of(First - Task.Count, Task.Count),
           Sum.Tracked + Task.Tracked,
           Sum.Forecast + Task.Forecast,
           Sum.Head + Task.Head,
           Sum.Tail + Task.Tail,
           Sum.Reads + double(Task.Reads),
           Sum.Writes + double(Task.Writes),
           Sum.Log + double(Task.Log),
           Sum.Effects + double(Task.Effects)};
  }
  const Totals &Best = Long.Native > 0 ? Long : Short;
  if (Best.Native <= 0)
    return;

  // With tasks of two lengths, what grows with the length can be told from what does not.
  auto Split = [&](double Totals::*Of, double Totals::*By, double &Constant) {
    double Each = Best.*Of / Best.*By;
    if (&Best == &Long && Short.Tasks > 0 && Long.*By / Long.Tasks > 2 * Short.*By / Short.Tasks) {
      double Slope = (Long.*Of / Long.Tasks - Short.*Of / Short.Tasks) /
                     (Long.*By / Long.Tasks - Short.*By / Short.Tasks);
      Each = std::clamp(Slope, 0.0, Each);
    }
    Constant = (Best.*Of - Each * Best.*By) / Best.Tasks;
    return Each;
  };
  double Ignored = 0;
  Tracked = std::max(Split(&Totals::Tracked, &Totals::Native, Fixed), 1.0);
  Forecast = Split(&Totals::Forecast, &Totals::Native, Ignored);
  Tail = Split(&Totals::Tail, &Totals::Native, Ignored);
  Head = std::max({Split(&Totals::Head, &Totals::Native, Ignored), 1 - Tail, 0.5});
  Reads = Split(&Totals::Reads, &Totals::Count, FixedReads);
  Writes = Split(&Totals::Writes, &Totals::Count, FixedWrites);
  Timed = true;
  Log = Best.Log / Best.Count;
  Effects = Best.Effects / Best.Count;
}

std::vector<Need> Pattern::needsOf(uint64_t Base, uint64_t First, uint64_t Count) const {
  std::vector<Need> Found;
  if (Base == First || Cycle.empty())
    return Found;
  uint64_t Before = (First - Base + Unit - 1) / Unit;
  uint64_t Units = std::min<uint64_t>((Count + Unit - 1) / Unit, Cycle.size());
  for (uint64_t Own = 0; Own < Units; ++Own)
    for (const Need &Each : Cycle[(First / Unit + Own) % Cycle.size()]->Needs)
      if (Each.Distance > Own && Each.Distance <= Own + Before)
        Found.push_back(Each);
  return Found;
}

std::vector<Pattern> patternsOf(const Trace &Run, uint64_t Block) {
  std::vector<Pattern> Found;
  for (const Sample &Each : Run.Samples)
    if (Each.Block == Block && !Each.Tasks.empty())
      Found.emplace_back(Each);
  // One that saw no task after another says nothing of dependences.
  if (std::ranges::any_of(Found, [](const Pattern &Each) { return !Each.Cycle.empty(); }))
    std::erase_if(Found, [](const Pattern &Each) { return Each.Cycle.empty(); });
  // Whatever disturbs an observer slows it, so the least cost is nearest the truth.
  for (double Pattern::*Cost : {&Pattern::Tracked, &Pattern::Head, &Pattern::Fixed}) {
    double Least = 1e9;
    for (const Pattern &Each : Found)
      Least = Each.Timed ? std::min(Least, Each.*Cost) : Least;
    for (Pattern &Each : Found)
      Each.*Cost = Least < 1e9 ? Least : Each.*Cost;
  }
  return Found;
}

} // namespace specc::trace
