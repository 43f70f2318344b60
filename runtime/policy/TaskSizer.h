// Chooses how many iterations make a task, from measured time. Tasks grow while
// they commit, shrink when they conflict, and taper towards the end of the loop.
#ifndef SPECC_RUNTIME_POLICY_TASKSIZER_H
#define SPECC_RUNTIME_POLICY_TASKSIZER_H

#include "platform/System.h"

#include <cstdint>
#include <optional>

namespace specc {

/// How many changed lines may travel with a remote task, where one task writes that many.
constexpr size_t combinedLines(size_t Written) { return 1024 + 4 * Written; }

/// Remote slaves wait while an inspector takes that share of the loop's time. Tracking may cost
/// less.
bool isWorthInspecting(double Share, size_t Slaves);
/// How many tasks to make of a proven loop. They cannot adapt, since the proof is about them.
uint64_t provenTasks(uint64_t Iterations, Seconds PerIteration, size_t Slaves);

class TaskSizer {
public:
  /// What a head logs should stay in the caches until its tail has run.
  static constexpr uint64_t UsualLog = 1 << 20;

  /// Not 0: tasks grow to this length, and no further.
  Seconds Hinted = 0;

  void begin(Seconds Measured, bool Remote, size_t Slaves);

  uint64_t next(std::optional<uint64_t> Remaining, size_t Slaves, uint64_t Least = 0) const;
  /// In a loop's first entry, later iterations may take far longer than the `Timed` ones. So no
  /// more than that many are under way at once.
  uint64_t mostAfter(uint64_t Timed, std::optional<uint64_t> Remaining, size_t Slaves) const;
  /// How many may be under way. Only the first commit shows what one costs the master.
  size_t mostTasks() const;
  Seconds target() const { return Target; }
  Seconds expectedTime(uint64_t Iterations) const { return PerIteration * double(Iterations); }
  bool isWorthSending(uint64_t Iterations) const { return expectedTime(Iterations) >= Shortest; }

  /// `Lines`: how many it read or wrote.
  void noteCommit(uint64_t Iterations, Seconds Duration, uint64_t LogSize = 0, size_t Lines = 0);
  void noteConflict();
  /// It came that long after its task was issued. Tasks can start no faster than that.
  void noteForecast(Seconds Delay);
  /// Iterations differ in length, which longer tasks even out.
  void noteLateness();
  /// That many iterations touch more than a task may.
  void noteOverflow(uint64_t Iterations);

private:
  Seconds leastTime(Seconds Apart, std::optional<uint64_t> Remaining, size_t Slaves) const;

  Seconds PerIteration = 0;
  Seconds Shortest = 0;
  Seconds Longest = 0;
  Seconds Target = 0;
  /// The master's, for one task.
  Seconds TimeForLines = 0;
  Seconds ForecastDelay = 0;
  size_t SlaveCount = 0;
  bool IsRemote = false;
  bool HasCommitted = false;
  uint64_t MostLogged = UINT64_MAX;
  uint64_t MostIterations = uint64_t(1) << 40;
};

} // namespace specc

#endif
