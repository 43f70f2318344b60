// What master and slave say to each other.
#ifndef SPECC_RUNTIME_TRANSPORT_PROTOCOL_H
#define SPECC_RUNTIME_TRANSPORT_PROTOCOL_H

#include "memory/HiddenState.h"
#include "memory/Patch.h"
#include "scheduling/Scheduler.h"
#include "support/FloatState.h"
#include "support/System.h"
#include "transport/Message.h"

#include "specc/abi.h"
#include <optional>

namespace specc {

/// The descriptors that a process started by the master finds open.
constexpr int InheritedSocket = 3;
constexpr int InheritedMemoryFile = 4;

/// What must match for a slave's results to be the master's.
struct SlaveIdentity {
  uint64_t BuildId = 0;
  uint64_t MathFingerprint = 0;
  std::array<char, 256> Host{};

  static SlaveIdentity ofThisProcess();
};

/// Holds for all tasks until the next one. The master's memory may have changed
/// in any way since the last.
struct RegionStart {
  FloatModes Modes;
  std::vector<InputWindow> Windows;
  std::string Locale;

  static void fields(auto &Self, auto &Visit) { Visit(Self.Modes, Self.Windows, Self.Locale); }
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
  /// It hands out work whether or not that pays.
  bool Forced = false;
  /// If set, the task is all of that sequence from stage `Count` on.
  std::optional<unsigned> RestOf;
  /// If set, the slave runs this first and sends a Forecast.
  specc_task *Forecast = nullptr;
  uint64_t Count = 0;
  /// This many last iterations run one by one, and report the watched words.
  uint64_t Singles = 0;
  Extent Arena;
  /// Not 0: note the sites of accesses, those to this address above all.
  Address Suspect = 0;
  uint64_t DelayMicroseconds = 0;
  /// For a remote slave: what was committed since its last request.
  Changes Updates;
  /// Predicted inputs. Later ones override earlier ones.
  std::vector<Patch> Inputs;
  std::vector<Address> Watched;
  /// For a head or a tail: their slot in the shared logs, or 0.
  Address LogSlot = 0;
  /// For a tail without one: what its head logged.
  Bytes Log;
  /// For a sub-master's child: the top of the sub-master's stack.
  Bytes Stack;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Code, Self.Frame, Self.Delegates, Self.Forced, Self.RestOf, Self.Stack,
          Self.Forecast, Self.Count, Self.Singles, Self.Arena, Self.Suspect, Self.DelayMicroseconds,
          Self.Updates, Self.Inputs, Self.Watched, Self.LogSlot, Self.Log);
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

struct TaskResult {
  TaskId Id = 0;
  Outcome How = Outcome::Done;
  int Exit = SPECC_UNFINISHED;
  uint64_t Detail = 0;
  uint32_t FloatFlags = 0;
  Seconds Duration = 0;
  Seconds ForecastDuration = 0;
  /// The part of `Duration` that went to fetching pages, and to collecting and undoing writes.
  Seconds MoveDuration = 0;
  std::string Why;
  std::vector<Patch> Reads;
  std::vector<Patch> Writes;
  std::vector<Sum> Sums;
  /// The blocks of its arena that outlive it, in address order.
  std::vector<Extent> Allocations;
  Bytes Effects;
  /// The watched words, before the single iterations and after each.
  std::vector<uint32_t> History;
  uint64_t LogSize = 0;
  /// Empty if it lies in a slot.
  Bytes Log;
  std::vector<Delegated> Children;
  Claims Untracked;

  static void fields(auto &Self, auto &Visit) {
    Visit(Self.Id, Self.Children, Self.How, Self.Exit, Self.Detail, Self.FloatFlags, Self.Duration,
          Self.ForecastDuration, Self.MoveDuration, Self.Why, Self.Reads, Self.Writes, Self.Sums,
          Self.Allocations, Self.Effects, Self.History, Self.LogSize, Self.Log, Self.Untracked);
  }
};

} // namespace specc

#endif
