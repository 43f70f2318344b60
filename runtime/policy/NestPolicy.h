// Decides how each loop of a nest runs next: sequentially, in place or on slaves.
//
// It is pure: measurements in, decisions out, and no clock or memory. Only one loop of a nest has
// the other cores at a time, so a loop goes to slaves if it expects to beat its *rival*, the loops
// inside it:
//
//   gain = chance * horizon * (1 - rival / speedup) - start - (1 - chance) * cost of a failure
//
// The rival is what those loops have gained, and what the untried ones promise, over the share of
// the time that they cover. The horizon is the time that the loop is yet expected to take, in this
// entry and in those that the loops around it will make.
#ifndef SPECC_RUNTIME_POLICY_NESTPOLICY_H
#define SPECC_RUNTIME_POLICY_NESTPOLICY_H

#include "policy/LoopHistory.h"

#include <climits>

namespace specc {

/// As a hook's countdown.
constexpr long Never = LONG_MAX / 2;

/// Signal handlers wait for a run in place.
constexpr Seconds LongestSweep = 0.5;

/// What all loops share.
struct Nest {
  /// Over the whole run. A loop takes differences to learn what went on inside it.
  struct Totals {
    /// The length of the parallel stretches, and the work done in them.
    Seconds Wall = 0;
    Seconds Work = 0;
    /// In attempts that failed.
    Seconds Lost = 0;
    /// What loops that have not been tried would have saved.
    Seconds Promised = 0;
    /// In entries that were long enough for other cores.
    Seconds Long = 0;
    /// In entries that a team could sweep, and that remote slaves do not serve better by
    /// themselves.
    Seconds Sweepable = 0;
  };
  /// What the loops around say. It is a value that expires, since the program may jump out of them.
  struct Enclosure {
    /// How many iterations they have left, until one of them is likely to go parallel.
    double Repeats = 1;
    /// Until then, one that pays on slaves is only being timed.
    Seconds ClaimedUntil = 0;
    /// One of them is likely to go parallel.
    bool Promises = false;
  };

  unsigned Cores = 2;
  bool Remote = false;
  /// A trace wants the whole time of each loop, so each stays with the runtime.
  bool Profiles = false;
  Seconds StartedAt = 0;
  Seconds GraceEnds = StartedAt + Grace;
  Totals SoFar;
  /// Of recent sequential iterations. It is large where each allocates and frees a large block.
  double FaultShare = 0;
  Enclosure Around;

  void noteParallel(Seconds Wall, Seconds Work) {
    SoFar.Wall += Wall;
    SoFar.Work += Work;
  }
};

/// What the process allows just now. Asking costs system calls, so the policy asks late.
class Circumstances {
public:
  virtual bool canSweep() const = 0;
  virtual bool canSpeculate() const = 0;
  virtual bool canMasterCompute() const = 0;
  virtual bool canFormTeam() const { return false; }
  /// What the master must spend before slaves can start.
  virtual Seconds costOfStarting() const = 0;

protected:
  ~Circumstances() = default;
};

struct Decision {
  enum Way : uint8_t {
    Sequential, ///< `Count` iterations, timed.
    InPlace,    ///< `Count` iterations in `Chunks`.
    Tiled,      ///< The same, rearranged. With no chunks, as a whole.
    Wavefront,  ///< `Count` iterations.
    OnSlaves,   ///< A region on these `Terms`.
    InTeam,     ///< On all remote slaves together, for as long as that pays.
    Original,   ///< The program's own loop runs the rest.
  };

  Way Next = Original;
  uint64_t Count = 0;
  uint64_t Chunks = 0;
  RegionTerms Terms;
};

struct SweepOutcome {
  uint64_t Iterations = 0;
  /// The workers' time together.
  Seconds Work = 0;
  /// Not 0: nothing ran, because what follows this many iterations may depend on them.
  uint64_t Refuted = 0;
  /// The loop ends within the iterations that were left out.
  bool NearsExit = false;
  /// Iterations ran into an exit, and were undone.
  bool WasUndone = false;
};

/// For one entry of a loop. `Trips` is a guess, or 0.
class LoopPolicy {
public:
  LoopPolicy(Nest &All, LoopHistory &Known, uint64_t Trips, Seconds Now);

  Decision decide(Seconds Now, const Circumstances &Process);

  /// Around sequential iterations. `Left`: the loop ended within them.
  void beginSequential(Seconds Now, uint64_t Count);
  /// Whether the present ones can do without the hooks inside the loop.
  bool unhooks() const;
  /// Returns how many are known to have run.
  uint64_t endSequential(Seconds Now, uint64_t Count, bool Left, Seconds InFaults = 0);
  /// Returns the work that it is credited with.
  Seconds noteSweep(Seconds Now, Seconds Wall, const SweepOutcome &Swept);
  /// The same for tiles or a wavefront.
  Seconds noteReordered(Seconds Now, Seconds Wall, const Decision &Made, const SweepOutcome &Ran);
  /// An empty outcome says that no slave was ready.
  void noteRegion(Seconds Now, const RegionOutcome &Region);
  void noteTeam(Seconds Now, const RegionOutcome &Region);
  /// Returns the hook's new countdown, so that short loops are seldom looked at.
  long leave(Seconds Now, bool Finished, long Countdown);

  uint64_t done() const { return Done; }
  std::optional<uint64_t> remaining() const {
    return Done < Trips ? std::optional(Trips - Done) : std::nullopt;
  }
  /// A loop of unknown length is taken to be half done.
  uint64_t expectedIterations() const;
  /// Whether entries of this same loop further down are worth a look.
  bool hasLongIterations() const;

private:
  Seconds expectedTime() const { return double(expectedIterations()) * Known.PerIteration; }
  Seconds horizon() const;
  /// Whether that is a small part of the whole run.
  bool canRisk(Seconds Now, Seconds Stake) const;
  double rival() const;
  double chanceOnSlaves() const;
  double speedupOnSlaves(Seconds Length) const;
  std::optional<RegionTerms> planRegion(Seconds Now, const Circumstances &Process) const;
  bool suitsTeam() const;
  std::optional<Decision> planSweep(Seconds Now, const Circumstances &Process) const;
  std::optional<Decision> planReordered(Decision::Way Which, Seconds Now,
                                        const Circumstances &Process) const;
  /// What the ways that come after that one are expected to gain.
  double alternativeTo(Decision::Way Which) const;
  Reordering &historyOf(Decision::Way Which) const {
    return Which == Decision::Tiled ? Known.Tiles : Known.Wavefront;
  }
  bool sweepsWork() const { return Known.Loop.Sweeps && Known.Refutations == 0; }
  /// `After`: the time of a sequential iteration that followed it.
  void judgeTrial(Seconds Now, Seconds After);
  void settle(Decision::Way Which, Seconds Now, Backoff::Stretch Ran, Seconds Work);
  bool isBestLeftAlone(Seconds Now, const Circumstances &Process) const;

  Nest &All;
  LoopHistory &Known;
  uint64_t Trips;
  uint64_t Done = 0;
  Seconds EnteredAt;
  Nest::Enclosure Around = All.Around;
  Nest::Totals AtEntry = All.SoFar;

  uint64_t Chunk;
  /// The iterations that must run sequentially next, if not 0.
  uint64_t Owed = 0;
  bool NeedsTiming = false;
  /// Since the last sequential iterations.
  bool SweepFailed = false;
  bool RegionRan = false;
  bool NearsExit = false;
  bool UsedSlaves = false;
  RegionTerms Terms;
  Seconds Term = 1;

  /// The latest sequential iterations, unless others have run since.
  Backoff::Stretch Latest;
  /// A reordered run that awaits the timing of the iterations after it.
  struct Trial {
    Decision::Way Which = Decision::Tiled;
    Backoff::Stretch Ran;
    Seconds Before = 0;
  };
  std::optional<Trial> OnTrial;

  Seconds ChunkStartedAt = 0;
  Nest::Totals AtChunkStart;
};

} // namespace specc

#endif
