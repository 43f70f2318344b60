// A trace, as plain data. docs/formats.md describes the file.
#ifndef SPECC_TRACE_TRACE_H
#define SPECC_TRACE_TRACE_H

#include "specc/abi.h"

#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace specc::trace {

using Seconds = double;

struct SourceBlock {
  std::string Kind, Function, Location, Source, Plan;
  uint64_t Depth = 0, LastLine = 0;
  /// If the compiler refused it: the reason's name, and what that concerns.
  std::string Refusal, Detail;
  /// The values that iterations share, by what is done about them.
  std::vector<std::string> Speculated, Replayed;
};

struct Stage {
  std::string Kind, Location;
  bool Heavy = false;
  uint64_t Successors = 0, Needs = 0, MayNeed = 0;
};

/// A loop or a sequence, with the versions that the compiler made of it.
struct Block {
  std::string Location;
  bool Tracked = false, Forecast = false, Tail = false, Delegating = false, InPlace = false,
       Doubtful = false;
  /// For one iteration. Negative if the loop was not shown independent.
  Seconds Inspection = -1;
  std::vector<Stage> Stages;
  /// Of the last entry that the runtime looked at.
  Seconds PerIteration = 0;
  uint64_t Trips = 0;
};

struct Conflict {
  std::string Variable, WrittenAt, ReadAt;
  uint64_t Count = 0;
};

struct Score {
  uint64_t Right = 0, Wrong = 0;
};

struct Ending {
  std::string Reason;
  uint64_t Count = 0;
};

struct Statistics {
  std::string Kind, Location;
  uint64_t Committed = 0, Squashed = 0, Forecasts = 0, Tails = 0, LinesWritten = 0;
  uint64_t IterationsOnSlaves = 0, IterationsInPlace = 0, Ahead = 0, WrongPath = 0;
  Seconds Wall = 0, ParallelWall = 0, ParallelWork = 0, Failed = 0, Transfer = 0, Setup = 0;
  /// Not in the first release's traces.
  std::optional<Seconds> BusyInPlace;
  std::map<std::string, Score> Guesses;
  std::vector<Conflict> Conflicts;
  std::vector<Ending> GivenBack;
};

struct Span {
  /// 0 is the master.
  uint64_t Lane = 0;
  std::string What;
  uint64_t Block = 0, Stage = 0;
  Seconds Begin = 0, End = 0, Busy = 0;
  uint64_t Count = 0;
};

/// Some iterations of a loop, or one stage of a sequence by its number.
struct Chunk {
  uint64_t Count = 0;
  Seconds Time = 0;
};

/// Like entries of a block, or of one stage.
struct Node {
  uint64_t Block = 0;
  int64_t Stage = -1;
  uint64_t Entries = 1;
  Seconds Start = 0, Total = 0;
  /// Of one entry.
  std::vector<Chunk> Chunks;
  std::vector<Node> Children;
};

/// A word that a sampled task read, and that the task `Distance` before it had changed.
struct Need {
  uint64_t Word = 0, Distance = 0;
  bool Foreseen = false, InHead = false;
  Conflict Cause;
};

struct SampledTask {
  uint64_t Count = 0;
  bool Leaves = false, Leaps = false;
  Seconds Tracked = 0, Forecast = 0, Head = 0, Tail = 0, Update = 0;
  /// The first two in lines, the others in bytes.
  uint64_t Reads = 0, Writes = 0, Log = 0, Effects = 0;
  std::vector<Need> Needs;
};

struct Costs {
  /// Starting the slaves.
  Seconds Initialization = 0;
  /// An empty task, there and back.
  Seconds StartUp = 0;
  /// For each byte, without the wire.
  Seconds Transmission = 0;
  /// Checking or committing one line of memory.
  Seconds Update = 0;
  /// Cancelling a task.
  Seconds Deletion = 0;
};

struct Sample {
  uint64_t Block = 0;
  Seconds Start = 0;
  std::vector<Chunk> Native;
  std::optional<Costs> Measured;
  Seconds Sharing = 0;
  /// The bytes of the program's memory that are not zero.
  uint64_t Memory = 0;
  std::vector<SampledTask> Tasks;
  /// A word's values after consecutive iterations.
  std::map<uint64_t, std::vector<uint64_t>> Series;
  std::string GivenBack;
};

/// Where the master was at one moment.
struct StackSample {
  Seconds At = 0;
  /// It ran the program outside any parallel block.
  bool Alone = false;
  /// Innermost first.
  std::vector<uint64_t> Frames;
};

struct TracedProgram {
  std::string Executable, BuildId;
  std::vector<std::string> Command;
  bool Threads = false;
};

struct ProcessorUse {
  /// The master's time on a core, and ready for one.
  Seconds Running = 0, Queued = 0;
  /// The time of the machine's cores that other programs did not take.
  Seconds Available = 0;
};

struct Trace {
  Seconds Length = 0;
  uint64_t Workers = 0;
  bool Remote = false;
  /// Blocks went to slaves whether or not that paid, and were never timed on one core.
  bool Forced = false;
  std::vector<SourceBlock> Outline;
  std::vector<std::optional<Block>> Blocks;
  std::vector<Statistics> Counts;
  std::map<std::string, Seconds> Totals;
  std::vector<Span> Timeline;
  /// Only of a sequential run.
  std::optional<Node> Tree;
  std::vector<Sample> Samples;
  TracedProgram Program;
  std::optional<ProcessorUse> Processors;
  std::vector<StackSample> Stacks;
  std::string NoSlavesBecause;

  Seconds total(const std::string &What) const {
    return Totals.contains(What) ? Totals.at(What) : 0;
  }
  const Statistics *countsOf(const std::string &Kind, const std::string &Location) const;
  const std::string &locationOf(const Span &Subject) const;
  std::string kindOf(const Span &Subject) const;
};

llvm::Expected<Trace> readTrace(llvm::StringRef Path);

} // namespace specc::trace

#endif
