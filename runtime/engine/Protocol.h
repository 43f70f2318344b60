// What master and slave say to each other.
#ifndef SPECC_RUNTIME_ENGINE_PROTOCOL_H
#define SPECC_RUNTIME_ENGINE_PROTOCOL_H

#include "engine/Scheduler.h"
#include "memory/Contents.h"
#include "memory/ExtentSet.h"
#include "memory/HiddenState.h"
#include "memory/Patch.h"
#include "platform/FloatState.h"
#include "platform/HostCache.h"
#include "platform/System.h"
#include "support/Message.h"

#include "specc/abi.h"
#include <optional>

namespace specc {

/// What must match for a slave's results to be the master's.
struct SlaveIdentity {
  uint64_t BuildId = 0;
  uint64_t MathFingerprint = 0;
  std::array<char, 256> Host{};
  /// Its offer to the other slaves there.
  HostCache::Handle Cache;

  static SlaveIdentity ofThisProcess();
};

/// The program's data that MPI has carried.
struct Traffic {
  uint64_t ThroughMaster = 0;
  uint64_t BetweenSlaves = 0;
  /// What slaves have found in their hosts' caches, and so hold no copy of.
  uint64_t SharedOnHosts = 0;
  /// How long slaves have waited for it.
  Seconds Waited = 0;
};

/// Holds for all tasks until the next one. The master's memory may have changed
/// in any way since the last.
struct RegionStart {
  FloatModes Modes;
  std::vector<InputWindow> Windows;
  std::string Locale;
  bool UsesGlibcMalloc = false;
  /// The master does not wait for slaves, so they take only cores that nobody wants.
  bool Yields = false;
  /// For a local slave: it has seen the commits up to this one.
  uint32_t Commits = 0;
  /// How much memory of its own it may come to hold.
  size_t MostOwnBytes = SIZE_MAX;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Modes, Self.Windows, Self.Locale, Self.UsesGlibcMalloc, Self.Yields, Self.Commits,
          Self.MostOwnBytes);
  }
};

/// Committed writes: the lines themselves, or else the blocks that hold them.
struct Changes {
  std::vector<Patch> Lines;
  std::vector<Address> Blocks;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Lines, Self.Blocks); }
};

struct TaskRequest {
  TaskId Id = 0;
  specc_task *Code = nullptr;
  Address Frame = 0;
  /// `Code` has hooks, so the slave may act as a sub-master.
  bool Delegates = false;
  bool IsTail = false;
  /// `Code` is untracked. Its frame is the `Stack`, and comes back as the result's `Log`.
  bool IsProven = false;
  /// Its result goes straight to the gate, so it may hold digests and parcels in place of lines.
  bool InBulk = false;
  /// It hands out work whether or not that pays.
  bool Forced = false;
  /// If set, the task is all of that sequence from stage `Count` on.
  std::optional<unsigned> RestOf;
  /// If set, the slave runs this first and sends a Forecast.
  specc_task *Forecast = nullptr;
  /// It may extrapolate that from the first iterations.
  bool MayLeap = false;
  uint64_t Count = 0;
  /// This many last iterations run one by one, and report the watched words.
  uint64_t Singles = 0;
  /// Not 0: the others run this many at a time, and the task may be stopped between.
  uint64_t Step = 0;
  Address Mailbox = 0;
  /// For a tail: where its head was stopped.
  uint64_t StopAfter = UINT64_MAX;
  /// The forecast first runs through this many of the master's iterations, from those counters.
  uint64_t Gap = 0;
  std::vector<Patch> GapCounters;
  /// The task's own, which override all other inputs.
  std::vector<Patch> Counters;
  Extent Arena;
  /// Not 0: note the sites of accesses, those to this address above all.
  Address Suspect = 0;
  uint64_t DelayMicroseconds = 0;
  /// For a remote slave: what was committed since its last request.
  Changes Updates;
  /// The master's memory, unless the slave knows where that is.
  ExtentSet Areas;
  /// Lines as the master has them. Unlike a prediction, they may be read untracked.
  std::vector<Patch> Current;
  /// Predicted inputs. Later ones override earlier ones.
  std::vector<Patch> Inputs;
  std::vector<Address> Watched;
  /// For a head or a tail: their slot in the shared logs, or 0.
  Address LogSlot = 0;
  /// For a tail without one: what its head logged.
  Bytes Log;
  /// For a tail: its head's arena and, if the head hands over, what that has changed.
  Extent HeadArena;
  std::vector<Patch> HeadWrites;
  std::vector<Sum> HeadSums;
  /// For a sub-master's child: the top of the sub-master's stack.
  Bytes Stack;
  /// If it is one part of a team's work: all the slaves, this one's place, and the first's task.
  std::vector<unsigned> Team;
  unsigned Member = 0;
  TaskId Leader = 0;
  Seconds PerIteration = 0;

  void dropPayload() {
    Updates = {};
    Areas = {};
    Current = Inputs = HeadWrites = std::vector<Patch>();
    Log = Stack = Bytes();
  }

  /// How many iterations the next call runs.
  uint64_t stepAfter(uint64_t Done) const {
    uint64_t Together = Count - Singles;
    return Done >= Together ? 1 : std::min(Together - Done, Step == 0 ? Together : Step);
  }

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Code, Self.Frame, Self.Delegates, Self.IsTail, Self.IsProven, Self.InBulk,
          Self.Forced, Self.RestOf, Self.Stack, Self.Forecast, Self.MayLeap, Self.Count,
          Self.Singles, Self.Step, Self.Mailbox, Self.StopAfter, Self.Gap, Self.GapCounters,
          Self.Counters, Self.Arena, Self.Suspect, Self.DelayMicroseconds, Self.Updates, Self.Areas,
          Self.Current, Self.Inputs, Self.Watched, Self.LogSlot, Self.Log, Self.HeadArena,
          Self.HeadWrites, Self.HeadSums, Self.Team, Self.Member, Self.Leader, Self.PerIteration);
  }
};

struct TaskOffer {
  TaskId Parent = 0;
  TaskRequest Child;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Parent, Self.Child); }
};

struct TaskPatches {
  TaskId Id = 0;
  std::vector<Patch> Patches;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Id, Self.Patches); }
};

enum class Outcome : uint8_t {
  Done,
  Ended,      ///< It crashed, or met what only the master can do.
  Overflow,   ///< Its logs outgrew their limit.
  NeedsArena, ///< Detail: a size that might do.
  NeedsInput, ///< Detail: a stream that has no window.
  Cancelled,
};

enum class EffectKind : uint8_t {
  Text,  ///< What any number of calls wrote.
  Write, ///< The bytes of one `fwrite` or `fputs`.
  Put,   ///< The byte of one `putc`.
  Print, ///< A PrintCall.
  Flush,
  Free,
  Observe, ///< An Observation of a file, which must still hold.
};

/// In an effect log, it is followed by `Size` bytes.
struct Effect {
  /// It takes a buffer larger than this to hide how the text was cut into calls.
  static constexpr size_t LongestText = 512;

  EffectKind Kind = EffectKind::Text;
  Address Target = 0;
  uint64_t Size = 0;
};

template <typename Visitor> void forEachEffect(std::span<const char> Log, Visitor Visit) {
  for (Decoder Input(Log); !Input.done();) {
    Effect Entry;
    Input(Entry);
    Visit(Entry, Input.raw(Entry.Size));
  }
}

/// A task that a sub-master handed out.
struct Delegated {
  unsigned Block = 0;
  unsigned Stage = 0;
  bool Committed = false;
};

/// With --verify: what a task did untracked outside its own memory.
struct Claims {
  std::vector<Patch> Reads;
  Address StrayWrite = 0;
  unsigned StraySite = 0;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Reads, Self.StrayWrite, Self.StraySite);
  }
};

/// Pages of a task's arena. They lie at `Held` in its slave, or are blank if that is 0.
struct Parcel {
  Extent Range;
  Address Held = 0;
};

/// What a member of a team returns in place of reads and writes. All but its memory is the
/// leader's.
struct TeamResult {
  struct Sweep {
    uint64_t Block = 0;
    uint64_t Iterations = 0;
  };

  Contents Memory;
  Seconds Work = 0;
  bool Paid = false;
  std::vector<Sweep> Sweeps;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Memory, Self.Work, Self.Paid, Self.Sweeps);
  }
};

struct TaskResult {
  TaskId Id = 0;
  Outcome How = Outcome::Done;
  int Exit = SPECC_UNFINISHED;
  /// The iterations of the calls that it made. It has run them all unless it left the loop.
  uint64_t Begun = 0;
  uint64_t Detail = 0;
  uint32_t FloatFlags = 0;
  Seconds Duration = 0;
  Seconds ForecastDuration = 0;
  /// The part of `Duration` that went to fetching pages, and to collecting and undoing writes.
  Seconds MoveDuration = 0;
  /// Of a remote slave: the part in which it fetched, or had no processor.
  Seconds Stalled = 0;
  /// How many it read, and how many it wrote.
  uint64_t Lines = 0;
  /// The slave has come to hold so much memory of its own that a new clone should replace it.
  bool IsWorn = false;
  /// Its forecast was extrapolated.
  bool Leapt = false;
  std::string Why;
  std::vector<Patch> Reads;
  std::vector<Patch> Writes;
  std::vector<Sum> Sums;
  /// The blocks of its arena that outlive it, in address order.
  std::vector<Extent> Allocations;
  std::vector<Parcel> Parcels;
  /// The slave that holds those.
  int Process = 0;
  Bytes Effects;
  /// The watched words, before the single iterations and after each.
  std::vector<uint32_t> History;
  uint64_t LogSize = 0;
  /// Empty if it lies in a slot.
  Bytes Log;
  std::vector<Delegated> Children;
  Claims Untracked;
  TeamResult Teamwork;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Children, Self.How, Self.Exit, Self.Begun, Self.Detail, Self.FloatFlags,
          Self.Duration, Self.ForecastDuration, Self.MoveDuration, Self.Stalled, Self.Lines,
          Self.IsWorn, Self.Leapt, Self.Why, Self.Reads, Self.Writes, Self.Sums, Self.Allocations,
          Self.Parcels, Self.Process, Self.Effects, Self.History, Self.LogSize, Self.Log,
          Self.Untracked, Self.Teamwork);
  }
};

} // namespace specc

#endif
