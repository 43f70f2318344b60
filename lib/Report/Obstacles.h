// What a run showed to stand in a block's way.
#ifndef SPECC_REPORT_OBSTACLES_H
#define SPECC_REPORT_OBSTACLES_H

#include "Trace/Trace.h"

namespace specc::trace {

struct Obstacle {
  /// Either a dependence, or what ended tasks.
  std::optional<Conflict> Dependence;
  std::string Ending;
  /// It met so many of the tasks that the block can gain little while it is there.
  bool Frequent = false;

  std::string text() const;
};

/// The one that failed most tasks. In a sequential run, those are the sampled ones.
std::optional<Obstacle> findObstacle(const Trace &Run, const Statistics &Block);

} // namespace specc::trace

#endif
