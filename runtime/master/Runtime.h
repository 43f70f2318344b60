// The runtime's state in the program's process.
//
// Ground rules for living there: start no thread that glibc knows of, install no
// signal handler, take no low descriptor, and leave `errno` and the floating-point
// environment as they were. While the program's own code runs, hold nothing that
// needs cleaning up, since it may `longjmp`, `fork` or `exit`.
#ifndef SPECC_RUNTIME_MASTER_RUNTIME_H
#define SPECC_RUNTIME_MASTER_RUNTIME_H

#include "inplace/Pool.h"
#include "master/Chaos.h"
#include "master/Cluster.h"
#include "master/Statistics.h"
#include "master/Strategy.h"
#include "scheduling/Payoff.h"

namespace specc {

/// What is known of one loop, at one depth if it is recursive.
struct Profile {
  /// Sequentially; 0 until measured.
  Seconds PerIteration = 0;
  /// The iterations of its last entry.
  uint64_t LastLength = 0;
  Payoff InPlace;
  Payoff OnSlaves;
  Strategy Learnt;
  uint64_t Entries = 0;
};

struct LoopRecord {
  static constexpr size_t MostDepths = 3;

  std::array<Profile, MostDepths> Depths;
  /// The frames of the entries that the runtime is driving, outermost first. Some
  /// may have been left by `longjmp`.
  std::vector<Address> Active;
  bool Recursive = false;
};

struct Runtime {
  explicit Runtime(Settings Given) : Config(std::move(Given)), Mischief(Config.ChaosSeed) {}

  Settings Config;
  SharedSpace Space;
  Scheduler Schedule;
  Cluster Slaves{Config, Space, Schedule};
  Pool Workers;
  Chaos Mischief;
  std::vector<std::unique_ptr<LoopRecord>> Loops{specc_program_v1.block_count};
  std::vector<BlockStatistics> Counts{specc_program_v1.block_count};

  Seconds StartedAt = now();
  /// False if the heap or the stack could not be put in the shared space.
  bool Placed = false;
  /// A handler has interrupted the runtime's own code if this is set.
  bool Busy = false;
  /// Totals over all parallel stretches: their length, and the work done in them.
  Seconds ParallelWall = 0;
  Seconds ParallelWork = 0;
};

/// Null when the program runs without the runtime.
extern Runtime *TheRuntime;

} // namespace specc

#endif
