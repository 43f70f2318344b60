// Enters a task's end in the statistics and the timeline.
#ifndef SPECC_RUNTIME_ENGINE_ACCOUNTS_H
#define SPECC_RUNTIME_ENGINE_ACCOUNTS_H

#include "engine/Engine.h"
#include "telemetry/Counts.h"
#include "telemetry/Timeline.h"

namespace specc {

struct Accounts {
  Timeline Events;
  /// Indexed as the program's table of blocks is.
  std::vector<BlockStatistics> Blocks;
  /// By slave: the end of its last task.
  std::map<unsigned, Seconds> BusyUntil;

  BlockStatistics &countsOf(unsigned Block, unsigned Stage = 0) {
    return Blocks[Block].Stages.empty() ? Blocks[Block] : Blocks[Block].Stages[Stage];
  }
  void noteEnd(const Task &Ended, bool Committed);
  /// For that long the workers ran the block, were busy for `Busy` in all, and did `Work` in it.
  void noteInPlace(unsigned Block, unsigned Workers, Seconds Start, Seconds Wall, Seconds Work,
                   Seconds Busy);
};

} // namespace specc

#endif
