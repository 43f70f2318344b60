// The runtime's parts in the program's process. Only the hooks and their drivers see them all.
//
// Ground rules for living there: start no thread that glibc knows of, take no low
// descriptor, and leave `errno` and the floating-point environment as they were.
// While the program's own code runs, hold no signal handler and nothing that needs
// cleaning up, since it may `longjmp`, `fork` or `exit`. Stages are the exception:
// the compiler has seen all that they call.
#ifndef SPECC_RUNTIME_MASTER_RUNTIME_H
#define SPECC_RUNTIME_MASTER_RUNTIME_H

#include "cluster/Cluster.h"
#include "engine/Accounts.h"
#include "master/Profiler.h"
#include "master/StageSpeculator.h"
#include "platform/LibraryState.h"
#include "platform/Pool.h"
#include "platform/Signals.h"
#include "policy/HotLines.h"
#include "policy/NestPolicy.h"
#include "telemetry/Statistics.h"

namespace specc {

struct LoopRecord {
  static constexpr size_t MostDepths = 3;

  std::array<LoopHistory, MostDepths> Depths;
  /// The frames of the entries that the runtime is driving, outermost first. Some
  /// may have been left by `longjmp`.
  std::vector<Address> Active;
  /// Of the outermost of those.
  Seconds EnteredAt = 0;
  bool PeeksAtInput = false;
  HotLines Hot;
};

struct Runtime {
  explicit Runtime(Settings Given) : Config(std::move(Given)), Mischief(Config.ChaosSeed) {}

  /// Whether slaves would compute what the master does.
  bool canUseSlaves(const ProgramState &State) const {
    return !Sequential && !Slaves.hasFailed() && isSingleThreaded() && !State.modes().traps() &&
           usesGlobalLocale();
  }
  /// A worker cannot run the program's handler for a fault.
  bool canUseWorkers(const ProgramState &State) const {
    return !Sequential && Config.Mode != Policy::Always && !Slaves.isRemote() &&
           isSingleThreaded() && !State.modes().traps() && !programHandlesFaults();
  }

  Settings Config;
  Hints Advice;
  Chaos Mischief;
  Accounts Books{Timeline(!Config.TraceFile.empty()), emptyStatistics()};
  /// Only for the trace of a run without slaves.
  std::optional<Profiler> Sequential;
  Cluster Slaves{Config};
  Pool Workers;
  Nest Loops{.Cores = Config.Slaves, .StartedAt = now()};
  std::vector<std::unique_ptr<LoopRecord>> LoopRecords{specc_program_v1.block_count};
  std::map<unsigned, SequenceRecord> SequenceRecords;
  OpenSequences Sequences{Config, Advice, Slaves, Loops, Mischief, Books};
};

/// Null when the program runs without the runtime.
extern Runtime *TheRuntime;

} // namespace specc

#endif
