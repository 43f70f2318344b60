// Chooses how many iterations make a task, from measured time. Tasks grow while
// they commit, shrink when they conflict, and taper towards the end of the loop.
#ifndef SPECC_RUNTIME_SCHEDULING_TASKSIZER_H
#define SPECC_RUNTIME_SCHEDULING_TASKSIZER_H

#include "support/System.h"

#include <cstdint>
#include <optional>

namespace specc {

class TaskSizer {
public:
  /// `ShortestTask`: below this, sending a task costs too much beside running it.
  void begin(Seconds Measured, Seconds ShortestTask);

  uint64_t next(std::optional<uint64_t> Remaining, size_t Slaves) const;
  Seconds expectedTime(uint64_t Iterations) const { return PerIteration * double(Iterations); }

  void noteCommit(uint64_t Iterations, Seconds Duration);
  void noteConflict();
  /// That many iterations touch more than a task may.
  void noteOverflow(uint64_t Iterations);

private:
  Seconds PerIteration = 0;
  Seconds Shortest = 0;
  Seconds Target = 0;
  uint64_t MostIterations = uint64_t(1) << 40;
};

} // namespace specc

#endif
