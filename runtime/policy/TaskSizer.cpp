#include "policy/TaskSizer.h"

#include <algorithm>
#include <cmath>

namespace specc {
namespace {

/// The shortest task that is worth its messages.
constexpr Seconds ShortestLocal = 0.2e-3;
constexpr Seconds ShortestRemote = 1e-3;
constexpr Seconds UsualLongest = 20e-3;
/// The master must see to every slave within one task's time.
constexpr Seconds LongestPerSlave = 2e-3;
constexpr Seconds TimePerLine = 25e-6;
/// For the master to receive and commit a remote task's line.
constexpr Seconds MasterTimePerLine = 0.25e-6;
constexpr Seconds MasterTimePerTask = 25e-6;
constexpr size_t LargestScratch = 32'000;
constexpr double Growth = 1.5;
constexpr double Shrinkage = 0.5;

} // namespace

bool isWorthInspecting(double Share, size_t Slaves) {
  constexpr double AlwaysAffordable = 0.05;
  return Share < std::max(1 / double(Slaves), AlwaysAffordable);
}

uint64_t provenTasks(uint64_t Iterations, Seconds PerIteration, size_t Slaves) {
  constexpr uint64_t LeastEach = 8;
  /// The proof may compare each with all others.
  constexpr uint64_t Most = 1024;
  auto ByTime = uint64_t(double(Iterations) * PerIteration / (2 * UsualLongest));
  return std::min({std::max(ByTime, LeastEach * Slaves), Most, Iterations});
}

void TaskSizer::begin(Seconds Measured, bool Remote, size_t Slaves) {
  PerIteration = std::max(Measured, 1e-10);
  Shortest = Remote ? ShortestRemote : ShortestLocal;
  IsRemote = Remote;
  SlaveCount = Slaves;
  Longest = std::max(UsualLongest, LongestPerSlave * double(Slaves));
  Target = std::max(Target, 2 * Shortest);
}

/// If tasks start that far apart, shorter ones would leave slaves idle. Where there is too little
/// work for all slaves, each task is shorter than the one before by that time, so that all end
/// together.
Seconds TaskSizer::leastTime(Seconds Apart, std::optional<uint64_t> Remaining,
                             size_t Slaves) const {
  Apart = std::max(Apart, ForecastDelay);
  Seconds Round = Apart * double(Slaves);
  return Remaining ? std::min(Round, std::sqrt(2 * Apart * expectedTime(*Remaining))) : Round;
}

uint64_t TaskSizer::next(std::optional<uint64_t> Remaining, size_t Slaves, uint64_t Least) const {
  Seconds Wanted = Target;
  if (Remaining) {
    Seconds Apart = IsRemote ? MasterTimePerTask + TimeForLines : 0;
    Wanted = std::clamp(expectedTime(*Remaining) / double(2 * Slaves),
                        std::clamp(leastTime(Apart, Remaining, Slaves), Shortest, Target), Target);
  }
  auto Count = uint64_t(std::clamp(std::max(Wanted / PerIteration, double(Least)), 1.0,
                                   double(std::min(MostIterations, MostLogged))));
  return std::min(Count, Remaining.value_or(Count));
}

uint64_t TaskSizer::mostAfter(uint64_t Timed, std::optional<uint64_t> Remaining,
                              size_t Slaves) const {
  auto Least = uint64_t(leastTime(TimeForLines, Remaining, Slaves) / PerIteration);
  return std::max<uint64_t>({Timed / (2 * Slaves), Least, 1});
}

size_t TaskSizer::mostTasks() const {
  constexpr Seconds PresumedApart = 0.1e-3;
  return HasCommitted || !IsRemote ? SIZE_MAX
                                   : size_t(std::max(Target, PerIteration) / PresumedApart);
}

void TaskSizer::noteCommit(uint64_t Iterations, Seconds Duration, uint64_t LogSize, size_t Lines) {
  MostLogged =
      LogSize == 0 ? UINT64_MAX : 1 + uint64_t(double(Iterations) * UsualLog / double(LogSize));
  // Quick to believe that iterations are long, since a long task idles the others.
  Seconds Measured = Duration / double(Iterations);
  PerIteration = std::max(Measured, (PerIteration + Measured) / 2);
  // Each task pays anew for the first touch of its scratch memory.
  Seconds Amortized = Lines < LargestScratch ? double(Lines) * TimePerLine : 0;
  TimeForLines = IsRemote && Lines < LargestScratch ? double(Lines) * MasterTimePerLine : 0;
  HasCommitted = true;
  Seconds Limit = Hinted != 0 ? std::max(Hinted, Shortest)
                              : std::max(Longest, std::min(Amortized, 5 * UsualLongest));
  Target = std::min(std::max(Target * Growth, TimeForLines * double(SlaveCount)), Limit);
}

void TaskSizer::noteForecast(Seconds Delay) {
  // The longer ones have waited for something else too.
  if (IsRemote)
    ForecastDelay = ForecastDelay == 0 ? Delay : std::min(ForecastDelay, Delay);
}

void TaskSizer::noteLateness() { Target = std::max(Target, std::min(Target * Growth, Longest)); }

void TaskSizer::noteConflict() { Target = std::max(Target * Shrinkage, Shortest); }

void TaskSizer::noteOverflow(uint64_t Iterations) {
  MostIterations = std::max<uint64_t>(Iterations / 4, 1);
}

} // namespace specc
