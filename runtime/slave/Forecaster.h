// Runs a loop's forecast: through the master's iterations before a task, which gives the task its
// inputs, and then through the task's own, which gives the next task's.
#ifndef SPECC_RUNTIME_SLAVE_FORECASTER_H
#define SPECC_RUNTIME_SLAVE_FORECASTER_H

#include "slave/Leaper.h"

namespace specc {

struct Forecast {
  std::vector<Patch> Writes;
  Seconds Duration = 0;
  /// Otherwise the next task must wait for this one's result.
  bool IsWhole = false;
  bool Leapt = false;
};

class Forecaster {
public:
  /// Runs that code on the request as it then is. Nothing if it is cancelled.
  using Runner = std::function<std::optional<TaskResult>(specc_task *)>;

  /// Gathers all of the request's inputs in `Inputs`.
  Forecast prepare(TaskRequest &Request, const Runner &Run);

private:
  void extend(Forecast &Made, TaskRequest &Request, const Runner &Run);

  std::map<specc_task *, Leaper> Leapers;
};

} // namespace specc

#endif
