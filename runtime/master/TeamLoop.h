// The master's side of a loop that a team of remote slaves runs: one task for each member, which
// count all together or not at all. The master changes nothing meanwhile, so they need no
// validation.
#ifndef SPECC_RUNTIME_MASTER_TEAMLOOP_H
#define SPECC_RUNTIME_MASTER_TEAMLOOP_H

#include "engine/LoopRegion.h"
#include "master/Gate.h"
#include "platform/LibraryState.h"

namespace specc {

class TeamLoop final : TaskSource {
public:
  TeamLoop(Cluster &Slaves, Chaos &Mischief, Accounts &Books, LoopHistory &Known,
           ProgramState &State, const RegionRequest &Asked);

  /// `Most`: iterations.
  RegionResult run(char *Frame, uint64_t Most);

private:
  void onEnd(const Task &Ended, bool Committed) override { Books.noteEnd(Ended, Committed); }

  void issue(char *Frame, uint64_t Most);
  /// Nothing once all have finished well. Otherwise the verdict on the first that has not.
  std::optional<Verdict> await();
  void commit(RegionResult &Result);

  Cluster &Slaves;
  Accounts &Books;
  LoopHistory &Known;
  ProgramState &State;
  RegionRequest Asked;

  LibraryState Library{State};
  Streams Files;
  Gate Memory{Slaves, Files, State, Asked.Block};
  size_t ArenaSize = 0;
  Engine Tasks;
  std::vector<unsigned> Members;
  /// The leader's comes first.
  std::vector<TaskId> Parts;
};

} // namespace specc

#endif
