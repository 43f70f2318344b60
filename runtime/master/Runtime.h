// The runtime's state in the program's process.
//
// Ground rules for living there: start no thread that glibc knows of, take no low
// descriptor, and leave `errno` and the floating-point environment as they were.
// While the program's own code runs, hold no signal handler and nothing that needs
// cleaning up, since it may `longjmp`, `fork` or `exit`. Stages are the exception:
// the compiler has seen all that they call.
#ifndef SPECC_RUNTIME_MASTER_RUNTIME_H
#define SPECC_RUNTIME_MASTER_RUNTIME_H

#include "master/Chaos.h"
#include "master/Cluster.h"
#include "master/Profiler.h"
#include "master/Statistics.h"
#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "platform/Signals.h"
#include "prediction/BranchPredictor.h"
#include "prediction/HotLines.h"
#include "scheduling/Payoff.h"
#include "scheduling/Strategy.h"
#include "support/Hints.h"
#include "trace/Timeline.h"
#include <climits>
#include <clocale>
#include <sys/single_threaded.h>

namespace specc {

/// As a hook's countdown.
constexpr long Never = LONG_MAX / 2;

/// What is known of one loop, at one depth if it is recursive.
struct Profile {
  /// Sequentially; 0 until measured.
  Seconds PerIteration = 0;
  Seconds Timed = 0;
  /// The iterations of its last entry.
  uint64_t LastLength = 0;
  /// The time of the last entry that was driven to its end.
  Seconds LastWhole = 0;
  Payoff InPlace;
  Payoff OnSlaves;
  Strategy Learnt;
  uint64_t Entries = 0;
  /// Whether the tiled version beat the sequential loop.
  std::optional<bool> TilesPay;
  /// Whether its last stretches on slaves paid, and by how much.
  std::optional<bool> Paid;
  Seconds RecentGain = 0;
  bool SweepPaid = false;
  /// Of sweeps, in a row.
  unsigned Refutations = 0;
  Hint Advice;
  /// `PerIteration` is only a hint's.
  bool Guessed = false;
};

struct LoopRecord {
  static constexpr size_t MostDepths = 3;

  std::array<Profile, MostDepths> Depths;
  /// The frames of the entries that the runtime is driving, outermost first. Some
  /// may have been left by `longjmp`.
  std::vector<Address> Active;
  bool Recursive = false;
  bool PeeksAtInput = false;
  HotLines Hot;
  /// Of the outermost of those.
  Seconds EnteredAt = 0;
};

/// What is known of one stage, at one depth if it is recursive.
struct StageProfile {
  /// On the master; 0 until measured.
  Seconds Duration = 0;
  /// After a task that did not pay, it gets none until then.
  Seconds ResumesAt = 0;
  unsigned Failures = 0;
  /// The last time, the blocks inside it made use of the slaves.
  bool InsidePaid = false;
};

struct SequenceRecord {
  /// By depth, then by stage.
  std::map<unsigned, std::vector<StageProfile>> Stages;
  BranchPredictor Branches;
  /// By stage, from the hints.
  std::optional<std::map<unsigned, double>> Priorities;
  /// The entries that are being driven.
  unsigned Depth = 0;
  /// If forced, all so far. Otherwise those that the hook was last told to pass over.
  uint64_t Entries = 0;
  Seconds LookedAt = 0;
};

class Lookahead;
class Speculation;

struct Runtime {
  explicit Runtime(Settings Given) : Config(std::move(Given)), Mischief(Config.ChaosSeed) {}

  /// Whether slaves would compute what the master does.
  bool canUseSlaves(const ProgramState &State) const {
    return !Sequential && !Slaves.hasFailed() && __libc_single_threaded != 0 &&
           !State.modes().traps() && uselocale(nullptr) == LC_GLOBAL_LOCALE;
  }
  /// A worker cannot run the program's handler for a fault.
  bool canUseWorkers(const ProgramState &State) const {
    return !Sequential && Config.Mode != Policy::Always && !Slaves.isRemote() &&
           __libc_single_threaded != 0 && !State.modes().traps() && !programHandlesFaults();
  }
  /// All loops together may lose only a small part of the run in attempts that fail.
  bool canAffordTrial(Seconds RunTime, Seconds AtRisk) const {
    return LostInTrials + AtRisk <
           0.02 * RunTime + 0.1 * std::max(ParallelWork - ParallelWall, 0.0);
  }

  /// Runs a native task, with the program's own state in force.
  int runProgram(specc_task *Code, char *Frame, uint64_t Count, ProgramState &State) {
    Busy = false;
    State.restore();
    int Exit = Code(Frame, Count);
    State.save();
    Busy = true;
    return Exit;
  }

  /// For that long, a block has been running on several cores.
  void noteParallel(BlockStatistics &Block, Seconds Wall, Seconds Work) {
    ParallelWall += Wall;
    ParallelWork += Work;
    Block.ParallelWall += Wall;
    Block.ParallelWork += Work;
  }

  /// The same for the workers, who were busy for `BusyTime` and did `Work` in it.
  void noteInPlace(unsigned Id, BlockStatistics &Block, Seconds Start, Seconds Wall, Seconds Work,
                   Seconds BusyTime) {
    noteParallel(Block, Wall, Work);
    Events.note(Timeline::Master, {Activity::InPlace, Id, 0, Start, Start + Wall});
    Events.spend(Activity::Committed, BusyTime);
    Events.spend(Activity::Imbalance, std::max(Wall * Config.Slaves - BusyTime, 0.0));
  }

  Settings Config;
  Hints Advice;
  Timeline Events{!Config.TraceFile.empty()};
  /// Only for the trace of a run without slaves.
  std::optional<Profiler> Sequential;
  AddressSpace Space;
  Scheduler Schedule;
  Cluster Slaves{Config, Space, Schedule};
  Pool Workers;
  Chaos Mischief;
  std::vector<std::unique_ptr<LoopRecord>> Loops{specc_program_v1.block_count};
  std::map<unsigned, SequenceRecord> Sequences;
  std::vector<BlockStatistics> Counts = emptyStatistics();
  /// Of the sequences that the master is in, outermost first.
  std::vector<Lookahead *> Open;
  /// The region whose iterations the master is running. It has the other cores.
  Speculation *Computing = nullptr;

  Seconds StartedAt = now();
  Seconds GraceEnds = StartedAt + Grace;
  /// A handler has interrupted the runtime's own code if this is set.
  bool Busy = false;
  /// Totals over all parallel stretches: their length, and the work done in them.
  Seconds ParallelWall = 0;
  Seconds ParallelWork = 0;
  Seconds LostInTrials = 0;
  Seconds LostInPlace = 0;
  /// Until then, a loop that pays on slaves is being timed, so those inside it make no trials.
  Seconds TimingUntil = 0;
};

/// Null when the program runs without the runtime.
extern Runtime *TheRuntime;

} // namespace specc

#endif
