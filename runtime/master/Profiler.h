// Records what the simulator needs of a sequential run: the tree of its blocks, and samples of
// what its loops read and write.
#ifndef SPECC_RUNTIME_MASTER_PROFILER_H
#define SPECC_RUNTIME_MASTER_PROFILER_H

#include "master/DependenceSampler.h"
#include "telemetry/CallTree.h"

#include <optional>

namespace specc {

class Profiler {
public:
  /// A loop between two iterations.
  struct Position {
    unsigned Block = 0;
    char *Frame = nullptr;
    size_t Level = 0;
    /// Guesses. `PerIteration` is 0 before the first one.
    uint64_t Remaining = 0;
    Seconds PerIteration = 0;
  };

  /// Inspects the loop, or starts a sampler, if one is due and affordable.
  void sample(Runtime &Shared, const Position &Loop, ProgramState &State);
  /// Returns its level in the tree.
  size_t enter(unsigned Block, uint64_t Trips);
  /// Of a block that is entered often, only some entries are timed, and stand for the others.
  void skipEntries(unsigned Block, uint64_t Trips);
  double weightOf(unsigned Block) { return double(Loops[Block].Weight); }
  void note(size_t Level, Chunk Ran);
  void leave(size_t Level);
  /// Runs a sequence stage by stage, and returns its exit.
  int runSequence(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State);

  /// Ends the samplers.
  std::string samplesAsJson();
  /// The inspector's time for one iteration, or a negative number if the loop cannot run in place.
  Seconds inspectionTime(unsigned Block) const;

  CallTree Tree;

private:
  struct Sample {
    unsigned Block = 0;
    /// 0 once the program has left the loop.
    size_t Level = 0;
    Seconds Start = 0;
    int Process = 0;
    SamplerLog *Log = nullptr;
    /// The same iterations in the program itself.
    std::vector<Chunk> Native;
  };

  struct LoopFacts {
    Seconds NextSample = 0;
    std::optional<Seconds> Inspection;
    unsigned Samples = 0;
    uint64_t Entries = 0;
    /// What the hook was told to pass over.
    uint64_t SkippedTrips = 0;
    uint64_t Weight = 1;
  };

  size_t activeSamplers();

  std::vector<Sample> Samples;
  std::map<unsigned, LoopFacts> Loops;
  Seconds Spent = 0;
};

} // namespace specc

#endif
