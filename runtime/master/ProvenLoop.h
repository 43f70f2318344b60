// A region on remote slaves whose iterations the inspector has shown to be independent.
//
// Its tasks are the chunks of a sweep. They run the untracked code, each with a frame of its own,
// and return no reads, only the bytes that they changed. No chunk touches what another writes, so a
// slave's copy may be as old as the region, and a lost chunk can run again anywhere.
#ifndef SPECC_RUNTIME_MASTER_PROVENLOOP_H
#define SPECC_RUNTIME_MASTER_PROVENLOOP_H

#include "engine/LoopRegion.h"
#include "inplace/Sweep.h"
#include "master/Gate.h"

namespace specc {

class ProvenLoop final : LoopBody, Gate {
public:
  /// `Whole` is the same loop as it would run with tracking.
  ProvenLoop(Cluster &Slaves, Streams &Files, ProgramState &State, LoopBody &Whole,
             LoopHistory &Known, const RegionRequest &Asked);

  static bool isCandidate(Cluster &Slaves, const specc_block &Loop, const LoopHistory &Known);
  /// Nothing, with nothing done, if there is no proof or it would not pay.
  std::optional<RegionResult> run(char *Frame, Chaos &Mischief, Accounts &Books);

private:
  bool canPredict(uint64_t) override { return true; }
  void addInputs(TaskRequest &Request, IterationRange &Subject, const IterationRange *Previous,
                 uint64_t Distance) override;
  OwnRun compute(uint64_t) override { return {.EndsRegion = true}; }
  bool runTail(const Task &) override { return false; }
  bool attend(uint64_t Done) override { return Whole.attend(Done); }
  void commit(const TaskResult &Result, Extent Arena) override;
  Extent lendArena(size_t) override { return {}; }

  bool isCheapToInspect(char *Frame) const;

  Cluster &Slaves;
  ProgramState &State;
  LoopBody &Whole;
  const specc_block &Loop;
  LoopHistory &Known;
  RegionRequest Asked;

  std::span<SweepChunk> Chunks;
  /// In iterations.
  std::vector<uint64_t> Ends;
  unsigned Committed = 0;
};

} // namespace specc

#endif
