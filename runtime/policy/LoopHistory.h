// What is known of one loop, at one depth if it is recursive.
#ifndef SPECC_RUNTIME_POLICY_LOOPHISTORY_H
#define SPECC_RUNTIME_POLICY_LOOPHISTORY_H

#include "policy/Backoff.h"
#include "policy/Strategy.h"
#include "support/Hints.h"

namespace specc {

/// A program that ends before this never waits for a slave.
constexpr Seconds Grace = 50e-3;
/// The first iterations are slowed by page faults, so a loop is timed for this long.
constexpr Seconds ShortestTiming = 0.3e-3;
/// The least remaining time of a loop for which slaves can pay.
constexpr Seconds ShortestLocalRegion = 1e-3;
constexpr Seconds ShortestRemoteRegion = 50e-3;
/// What a region may lose while its slaves fetch the pages that they use.
constexpr Seconds ColdRemoteSlaves = 100e-3;

struct RegionTerms {
  bool MasterComputes = false;
  /// How much time it may lose before it gives up.
  Seconds Allowance = 0;
  /// After this long it ends if it gains little.
  Seconds Term = 0;
  /// The part of the master's time that page faults take even without slaves.
  double FaultShare = 0;
};

/// Of a region. All but the first end it.
enum class Standing : uint8_t {
  Paying,
  Due,    ///< The master has not timed an iteration for long.
  Poor,   ///< It gains so little that it may gain nothing.
  Losing, ///< It has used up its allowance.
  Futile, ///< Its tasks keep conflicting.
};

struct RegionOutcome {
  uint64_t Iterations = 0;
  Seconds Wall = 0;
  /// What one core would have taken.
  Seconds Work = 0;
  Standing Ending = Standing::Paying;
  /// The master must run this many next: no task could, or they are not worth one.
  uint64_t GivenBack = 0;
  uint64_t Leftover = 0;
};

/// A way to run in place that reorders a nest's work. That changes the work's cost, so it is held
/// against sequential iterations just before and after it.
struct Reordering {
  Backoff Account;
  /// Over those iterations, when last measured. 0 until then.
  double Speedup = 0;
  bool Paid = false;
  /// The most iterations in one run since it was last suspended.
  uint64_t Longest = 0;
};

struct LoopHistory {
  /// From the compiler.
  struct Traits {
    bool Speculates = false;
    /// Iterations share memory that only speculation can untie.
    bool Doubtful = false;
    bool Innermost = false;
    bool Sweeps = false;
    bool HasTiles = false;
    bool HasWavefront = false;
    /// Its hook only compares its trips with the countdown.
    bool ComparesTrips = false;
    /// There are hooks inside it, and it has a version without them.
    bool Unhooks = false;
    /// Its slaves are remote, and it has a version that a team's leader can run.
    bool Leads = false;

    bool runsInPlace() const { return Sweeps || HasTiles || HasWavefront; }
  };

  Traits Loop;
  Hint Advice;

  /// With the loops inside it running as they do. 0 until measured.
  Seconds PerIteration = 0;
  /// That is only a hint's.
  bool Guessed = false;
  Seconds Timed = 0;
  /// Of its recent sequential iterations: the work, and the time that the loops inside could have
  /// done it in.
  Seconds InnerWork = 0;
  Seconds InnerWall = 0;

  /// Since a block inside it was last long enough for other cores: its iterations with their hooks,
  /// and without.
  Backoff::Stretch Hooked;
  Backoff::Stretch Unhooked;
  /// They are taken to, until the copy has run too long for one pause to matter.
  bool hooksSlowIt() const {
    return Hooked.Wall != 0 && (Unhooked.Wall < Grace || Hooked.Wall * Unhooked.Iterations >=
                                                             Unhooked.Wall * Hooked.Iterations);
  }

  uint64_t Entries = 0;
  /// The time of all of those.
  Seconds Covered = 0;
  uint64_t LastLength = 0;
  /// The time of the last entry that was driven to its end.
  Seconds LastWhole = 0;

  Backoff InPlace;
  bool SweepPaid = false;
  /// Of sweeps, in a row.
  unsigned Refutations = 0;
  Reordering Tiles;
  /// Chunks of the tiled version depend on each other, so it runs as a whole.
  bool TilesAreWhole = false;
  Reordering Wavefront;

  Backoff InTeam;
  /// Of its recent sequential iterations.
  double SweepableShare = 0;

  Backoff OnSlaves;
  Strategy Learnt;
  /// Whether its last regions paid, and by how much.
  std::optional<bool> Paid;
  Seconds RecentGain = 0;

  void noteStep(RegionOutcome &Region, uint64_t Iterations, Seconds Work, Seconds Wall) {
    OnSlaves.noteParallel(Iterations, Work, Wall);
    Region.Wall += Wall;
    Region.Work += Work;
  }

  /// `Pending`: work in flight that is likely to count.
  Standing judge(const RegionTerms &Terms, const RegionOutcome &Region, Seconds Pending) const {
    // Slaves slow the master's own iterations a little. Without those, the sequential loop may have
    // been timed on fresh memory.
    double PoorSpeedup = Terms.MasterComputes ? 1.1 : 1.3;
    constexpr double TermsWithoutTiming = 25;
    if (Learnt.waits())
      return Standing::Futile;
    if (OnSlaves.isLosing(Terms.Allowance + Pending))
      return Standing::Losing;
    if (Region.Wall > Terms.Term &&
        Region.Work + Pending + Terms.Allowance < PoorSpeedup * Region.Wall)
      return Standing::Poor;
    return !Terms.MasterComputes && Region.Wall > TermsWithoutTiming * Terms.Term
               ? Standing::Due
               : Standing::Paying;
  }
};

} // namespace specc

#endif
