// A program's blocks and what will be done with each, as plain data. Remarks,
// the graph, the rewriter and the runtime's tables all read this.
#ifndef SPECC_GRAPH_PROGRAM_H
#define SPECC_GRAPH_PROGRAM_H

#include "specc/abi.h"

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace specc {

struct Location {
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;

  /// "file:line"
  std::string text() const;
};

enum class BlockKind : uint8_t { Loop, Branch, Function };
const char *nameOf(BlockKind Kind);

/// Why a block stays sequential.
enum class Reason : uint8_t {
  Alone,
  Pragma,
  TooSmall,
  Uncounted,
  Unreachable,
  CaseLabel,
  ComputedGoto,
  JumpInHeader,
  FrameBound,
  ReturnsTwice,
  LocalType,
  FunctionAttribute,
  OptimizerDecides,
  OptimizedAway,
  NotOutlined,
  MasterOnly,
  Dependent,
  OverBudget,
  Unlikely,
};

struct Refusal {
  Reason Why = Reason::Alone;
  std::string Detail;

  std::string text() const;
};

/// How a local variable reaches a task.
enum class Passing : uint8_t {
  Input,     ///< Copied in.
  Private,   ///< Not copied: no value enters or leaves an iteration.
  Carried,   ///< Copied in and out, and kept in a register between.
  InFrame,   ///< Copied in and out, and used where it lies in the frame.
  ByAddress, ///< It stays where it is.
};

struct Slot {
  std::string Name;
  Passing How = Passing::Input;
  unsigned Offset = 0;
  unsigned Size = 0;
};

/// What is done about memory that iterations both read and write.
enum class Treatment : uint8_t { Stepped, Scratch, Stamped, Folded, Forecast, Tail, Speculated };
const char *describe(Treatment How);

struct CarriedValue {
  std::string Name;
  Treatment How = Treatment::Speculated;
};

/// The functions that are made from a loop or a sequence, in the order of `specc_block`.
enum class Version : uint8_t {
  Native,
  Tracked,
  Forecast,
  Head,
  Tail,
  Inspector,
  InPlace,
  Tiled,
  Delegating,
  PlainTail,
  Unhooked
};
std::string symbolOf(Version Kind, unsigned BlockId);
std::string symbolOfStage(unsigned BlockId, unsigned Stage);

/// As `specc_wavefront`.
struct WavefrontSummary {
  unsigned Strands = 0;
  std::vector<specc_strand_access> Accesses;
  unsigned StateOffset = 0;
  unsigned ContextSize = 0;
  bool MayLeave = false;
};
/// `Part` is "inspector", "tail", or "strand" with a number.
std::string symbolOfWavefront(unsigned BlockId, const std::string &Part);

struct Plan {
  std::set<Version> Versions;
  std::vector<CarriedValue> Values;
  std::vector<specc_carried> Carried;
  std::string InspectedAccesses;
  std::optional<WavefrontSummary> Wavefront;
  bool Innermost = false;
  /// Iterations share memory that only speculation can untie.
  bool Doubtful = false;
  /// A variable needs the forecast or the tail.
  bool Ordered = false;
  /// It may call the allocator, also through the library.
  bool Allocates = false;
  bool TailCallsLibrary = false;
  /// Its tail reads what its head writes.
  bool HandsOver = false;
  bool SplitsSingly = false;
  bool HoldsHooks = false;
  /// Its tracked code lay beyond the budget for optimization.
  bool Unoptimized = false;
};

/// A part of a sequence. `specc_stage` explains the facts.
struct Stage {
  BlockKind Kind = BlockKind::Branch;
  Location Where;
  specc_stage Facts{};
};

struct Block {
  BlockKind Kind = BlockKind::Loop;
  /// The index of a loop or a sequence in the runtime's tables.
  unsigned Id = 0;
  /// The index of the enclosing block in the program.
  std::optional<size_t> Parent;
  std::string Function;
  /// The start of its source text.
  std::string Heading;
  Location Begin;
  Location End;

  std::vector<Slot> Frame;
  unsigned FrameSize = 0;
  bool ComparesTrips = false;
  /// Why it has lost its hook somewhere, if it has.
  std::optional<Reason> Unhooked;

  /// Why it has no hook of its own.
  std::optional<Refusal> Refused;
  Plan How;
  /// Only a sequence has any.
  std::vector<Stage> Stages;
  /// A pragma asks for the sequence.
  bool Guided = false;
  /// Set if a block of the source is a stage of a sequence: how that can run.
  std::optional<Version> AsStage;

  bool isParallel() const { return !Refused || AsStage; }
};

/// An access that the statistics may blame.
struct Site {
  std::string Variable;
  std::string Where;

  auto operator<=>(const Site &) const = default;
};

struct Program {
  /// In source order, so a parent precedes its children.
  std::vector<Block> Blocks;
  /// Stretches of code whose calls, branches and loops can run out of order.
  std::deque<Block> Sequences;
  unsigned HookCount = 0;
  /// Each proof that skips the gate is checked as the program runs.
  bool Verifies = false;
  /// As `mayShareMappings`.
  bool SharesMappings = true;
  /// For tests of the compiler: the module is verified after each transformation.
  bool ChecksEachStep = false;
  std::vector<Site> Sites{{"unknown", "unknown"}};

  /// The sequences and the loops that have hooks.
  std::vector<Block *> hooked();
  std::vector<const Block *> hooked() const;
};

/// One sentence on what happens to the block.
std::string summarize(const Block &Subject);

} // namespace specc

#endif
