#include "inplace/Wavefront.h"

#include "inplace/Aliases.h"
#include "inplace/Checkpoint.h"
#include "inplace/Skew.h"
#include "inplace/Sweep.h"
#include "memory/Patch.h"
#include "verify/Ticks.h"

#include <algorithm>
#include <cstring>
#include <sched.h>
#include <x86intrin.h>

namespace specc {
namespace {

constexpr uint64_t TallestBand = 16;
/// Each worker's tile and skew take at most this part of its share of a row, so that it can fall
/// behind a little without holding up the next.
constexpr int64_t TilesInShare = 4;
/// Of the time-stamp counter, for one strand's part of a tile. What it touches then fits the cache.
constexpr uint64_t SegmentCycles = 10'000;
constexpr double CyclesPerSecond = 2.5e9;
constexpr size_t UsualLog = 256 << 10;
constexpr size_t LargestLog = 16 * MiB;
constexpr int64_t Passed = INT64_MAX;

struct alignas(LineSize) ContextLine {
  LineBytes Bytes;
};

struct alignas(LineSize) Counter {
  std::atomic<int64_t> Value = 0;
};

/// One strand of one iteration.
struct Piece {
  int64_t Next = 0;
  int64_t End = 0;
  int Errno = 0;
};

/// Each worker has one, which keeps its memory.
struct alignas(LineSize) Band {
  int64_t Number = 0;
  uint64_t Count = 0;
  /// Of its longest strand.
  int64_t Length = 0;
  std::vector<Piece> Pieces;
  std::vector<ContextLine> Contexts;
  std::vector<char> Log;
  std::array<size_t, TallestBand> LogAt{};
  uint64_t CyclesEach = 0;
  uint64_t BusyCycles = 0;
  uint32_t FloatFlags = 0;
};

/// What an inspector's calls work on. Only one runs at a time.
struct Inspection {
  Skew Ticks;
  ReadablePages Pages;
  size_t LogSize = 0;
};
Inspection *Inspecting;

int64_t readRow(int64_t Where) {
  int64_t Row = 0;
  std::memcpy(&Row, specc_readable(pointerTo<char>(Where)), sizeof Row);
  return Row;
}

class Wavefront {
public:
  Wavefront(const specc_block &Loop, char *Frame, const WavefrontRequest &Asked,
            const ProgramState &State);

  /// By the first few iterations.
  bool overlaps();
  void run(Pool &Workers);
  SweepOutcome finish(ProgramState &State);

private:
  void start();
  bool inspect();
  bool saveWrites();
  bool claim(Band &Own);
  void work(Band &Own);
  void runSegment(Band &Own, size_t Index, int64_t UpTo);
  void runTiles(Band &Own);
  void runChecking(Band &Own);
  void runTail(Band &Own, uint64_t Iteration);
  /// False if the run has been abandoned.
  template <typename Test> bool await(Test IsReady);

  char *contextOf(Band &Own, size_t Index) const {
    return Own.Contexts[Index * Lines].Bytes.data();
  }
  specc_strand_state &stateOf(char *Context) const {
    return *reinterpret_cast<specc_strand_state *>(Context + Code.state_offset);
  }
  std::atomic<int64_t> &progressOf(int64_t Number) {
    return Progress[Number % Progress.size()].Value;
  }
  int64_t lastTick() const;
  int64_t length() const;

  const specc_block &Loop;
  const specc_wavefront &Code;
  char *Frame;
  WavefrontRequest Asked;
  FloatModes Modes;
  int64_t Tiles = TilesInShare * Asked.Workers;
  uint64_t Height = std::clamp<uint64_t>(Asked.Iterations / Tiles, 1, TallestBand);
  size_t Lines = alignUp(Code.context_size, LineSize) / LineSize;
  std::vector<ContextLine> Frames{2 * Lines};
  char *InspectorsFrame = Frames[0].Bytes.data();
  char *TailsFrame = Frames[Lines].Bytes.data();
  std::vector<Counter> Progress{Asked.Workers + 2};
  std::optional<TickChecker> Checker;

  /// Guards what follows, and the runtime's allocator.
  alignas(LineSize) std::atomic<bool> Claiming = false;
  std::optional<Checkpoint> Undo;
  uint64_t Claimed = 0;
  int64_t Bands = 0;
  bool Stopped = false;
  bool NearsExit = false;

  alignas(LineSize) std::atomic<int64_t> FinishedBands = 0;
  std::atomic<uint64_t> Finished = 0;
  std::atomic<uint64_t> BusyCycles = 0;
  int Errno = 0;
  uint32_t FloatFlags = 0;

  alignas(LineSize) std::atomic<bool> Abandoned = false;
  Seconds StartedAt = now();
  uint64_t FirstCycle = __rdtsc();
};

Wavefront::Wavefront(const specc_block &Loop, char *Frame, const WavefrontRequest &Asked,
                     const ProgramState &State)
    : Loop(Loop), Code(*Loop.wavefront), Frame(Frame), Asked(Asked), Modes(State.modes()) {
  static Inspection Kept;
  Inspecting = &Kept;
  Kept.Pages = {};
  std::memcpy(TailsFrame, Frame, Loop.frame_size);
  if (Code.may_leave != 0)
    Undo.emplace(Extent{addressOf(this) - MiB, addressOf(&State + 1)});
}

void Wavefront::start() {
  Inspecting->Ticks.reset({Code.accesses, Code.access_count}, Code.strand_count, readRow);
  std::memcpy(InspectorsFrame, Frame, Loop.frame_size);
  NearsExit = false;
}

bool Wavefront::inspect() {
  Inspecting->LogSize = 0;
  NearsExit = Code.inspector(InspectorsFrame, 1) != SPECC_UNFINISHED;
  return !NearsExit && Inspecting->Ticks.place() && Inspecting->LogSize <= LargestLog;
}

int64_t Wavefront::lastTick() const {
  int64_t Last = 0;
  for (const auto &[Offset, Positions] : Inspecting->Ticks.placements())
    Last = std::max(Last, Offset + Positions);
  return Last;
}

int64_t Wavefront::length() const {
  return std::ranges::max(Inspecting->Ticks.placements(), {}, &Skew::Placement::Positions)
      .Positions;
}

bool Wavefront::overlaps() {
  constexpr uint64_t Probed = 4;
  if (std::ranges::count(Code.accesses, Code.accesses + Code.access_count, 'W',
                         &specc_strand_access::letter) != 0 &&
      hasAlias({1, UINTPTR_MAX}))
    return false;
  int64_t Advance = 0;
  int64_t Length = 0;
  auto Probe = [&] {
    Modes.install();
    start();
    for (uint64_t Each = 0, Before = 0; Each < std::min(Probed, Asked.Iterations) && inspect();
         ++Each, Before = lastTick())
      if (Each != 0) {
        Advance += lastTick() - int64_t(Before);
        Length += length();
      }
  };
  bool Survived = Undo ? FaultTrap::survives(0, Probe) : (Probe(), true);
  ProgramState::useRuntimeModes();
  return Survived && Length != 0 && 3 * Advance <= 2 * Length;
}

template <typename Test> bool Wavefront::await(Test IsReady) {
  constexpr unsigned Spins = 2000;
  for (unsigned Tries = 0; !IsReady() && !Abandoned.load(std::memory_order_relaxed); ++Tries)
    if (Tries < Spins)
      _mm_pause();
    else
      sched_yield();
  return !Abandoned;
}

bool Wavefront::saveWrites() {
  for (unsigned Access = 0; Undo && Access < Code.access_count; ++Access)
    for (const Envelope &Touched : Inspecting->Ticks.envelopesOf(Access))
      if (Code.accesses[Access].letter != 'r' &&
          !Undo->save({Address(Touched.Begin), Address(Touched.End)}, Inspecting->Pages))
        return false;
  return true;
}

bool Wavefront::claim(Band &Own) {
  constexpr uint64_t Patience = 25'000'000;
  if (!await([&] { return !Claiming && !Claiming.exchange(true); }))
    return false;
  // Workers that mostly wait, as on a crowded machine, are slower than one alone.
  uint64_t Elapsed = __rdtsc() - FirstCycle;
  Stopped |=
      !Checker && Claimed - Finished < Finished &&
      Elapsed > std::min(Patience + 2 * BusyCycles, uint64_t(LongestSweep * CyclesPerSecond));
  // One worker checks as if there were several.
  uint64_t Ended = Finished - (Checker ? std::min<uint64_t>(Finished, 2 * Height) : 0);
  Inspecting->Ticks.forget(Ended);
  if (Checker)
    Checker->forget(Ended);
  Own.Contexts.resize(Height * Code.strand_count * Lines);
  Own.Pieces.clear();
  Own.Length = 0;
  size_t LogSize = 0;
  int64_t FirstEnd = 0;
  for (Own.Count = 0; Own.Count < Height && Claimed < Asked.Iterations && !Stopped;) {
    for (unsigned Strand = 0; Strand < Code.strand_count; ++Strand)
      std::memcpy(contextOf(Own, Own.Pieces.size() + Strand), InspectorsFrame, Loop.frame_size);
    Stopped = !inspect() || !saveWrites();
    if (Stopped)
      break;
    for (const auto &[Offset, Positions] : Inspecting->Ticks.placements())
      Own.Pieces.push_back({Offset, Offset + Positions});
    Own.LogAt[Own.Count] = std::exchange(LogSize, LogSize + Inspecting->LogSize);
    Own.Length = std::max(Own.Length, length());
    FirstEnd = Own.Count++ == 0 ? lastTick() : FirstEnd;
    ++Claimed;
    if (LogSize > UsualLog || lastTick() - FirstEnd > Own.Length / Tiles)
      break;
  }
  Own.Log.resize(std::max(Own.Log.size(), LogSize));
  if (Own.Count != 0)
    progressOf(Own.Number = Bands++) = 0;
  Claiming = false;
  for (size_t Index = 0; Index < Own.Pieces.size(); ++Index)
    stateOf(contextOf(Own, Index)) = {Own.Log.data() + Own.LogAt[Index / Code.strand_count], 0, 0};
  return Own.Count != 0;
}

void Wavefront::runSegment(Band &Own, size_t Index, int64_t UpTo) {
  Piece &Part = Own.Pieces[Index];
  char *Context = contextOf(Own, Index);
  int64_t Count = std::min(UpTo, Part.End) - Part.Next;
  stateOf(Context).is_last_call = UpTo >= Part.End ? 1 : 0;
  if (Code.strands[unsigned(Index) % Code.strand_count](Context, Count) == SPECC_FIRST_JUMP)
    Abandoned = true;
  stateOf(Context).done += Count;
  Part.Next = UpTo >= Part.End ? Passed : UpTo;
  if (errno != 0)
    Part.Errno = std::exchange(errno, 0);
}

void Wavefront::runTiles(Band &Own) {
  int64_t Widest = std::max<int64_t>(Own.Length / Tiles, 1);
  int64_t Width = std::clamp<int64_t>(SegmentCycles * Own.Length / (Own.CyclesEach + 1), 1, Widest);
  int64_t Ahead = Own.Number == 0 ? Passed : 0;
  for (int64_t Next = std::ranges::min(Own.Pieces, {}, &Piece::Next).Next; Next != Passed;) {
    int64_t UpTo = Next + Width;
    if (!await([&] { return Ahead >= UpTo || (Ahead = progressOf(Own.Number - 1)) >= UpTo; }))
      return;
    uint64_t Start = __rdtsc();
    Next = Passed;
    for (size_t Index = 0; Index < Own.Pieces.size(); ++Index) {
      if (Own.Pieces[Index].Next < UpTo && !Abandoned.load(std::memory_order_relaxed))
        runSegment(Own, Index, UpTo);
      Next = std::min(Next, Own.Pieces[Index].Next);
    }
    Own.BusyCycles += __rdtsc() - Start;
    // The next band looks only at this one, so it speaks for all before it.
    if (!Abandoned)
      progressOf(Own.Number).store(std::min(Next, Ahead), std::memory_order_release);
  }
}

/// In the program's order, one tick at a time.
void Wavefront::runChecking(Band &Own) {
  for (size_t Index = 0; Index < Own.Pieces.size(); ++Index) {
    uint64_t Iteration = Index / Code.strand_count;
    for (Piece &Part = Own.Pieces[Index]; Part.Next != Passed && !Abandoned;) {
      Checker->at(Finished + Iteration, Part.Next);
      runSegment(Own, Index, Part.Next + 1);
    }
    if (Abandoned)
      return;
    Checker->at(Finished + Iteration, Passed);
    if ((Index + 1) % Code.strand_count == 0)
      runTail(Own, Iteration);
  }
}

void Wavefront::runTail(Band &Own, uint64_t Iteration) {
  stateOf(TailsFrame).log = Own.Log.data() + Own.LogAt[Iteration];
  Code.tail(TailsFrame, 1);
  for (const Piece &Part :
       std::span(Own.Pieces).subspan(Iteration * Code.strand_count, Code.strand_count))
    Errno = Part.Errno != 0 ? Part.Errno : Errno;
  Errno = errno != 0 ? std::exchange(errno, 0) : Errno;
}

void Wavefront::work(Band &Own) {
  Own.CyclesEach = uint64_t(Asked.PerIteration * CyclesPerSecond);
  for (Modes.install(); claim(Own);) {
    // The inspector's flags and errors are not the program's.
    Modes.install();
    errno = 0;
    Own.BusyCycles = 0;
    Checker ? runChecking(Own) : runTiles(Own);
    if (!await([&] { return FinishedBands == Own.Number; }))
      return;
    progressOf(Own.Number) = Passed;
    uint64_t Start = __rdtsc();
    for (uint64_t Iteration = 0; Iteration < Own.Count && !Checker; ++Iteration)
      runTail(Own, Iteration);
    FloatFlags |= raisedFloatFlags();
    Own.CyclesEach = Own.BusyCycles / Own.Count;
    BusyCycles += Own.BusyCycles + (__rdtsc() - Start);
    Finished += Own.Count;
    ++FinishedBands;
  }
}

void Wavefront::run(Pool &Workers) {
  static std::vector<Band> Kept;
  Kept.resize(Asked.Workers);
  start();
  auto Work = [&](unsigned Worker) {
    if (!Undo)
      work(Kept[Worker]);
    else if (!FaultTrap::survives(Worker, [&] { work(Kept[Worker]); }))
      Abandoned = true;
    ProgramState::useRuntimeModes();
  };
  if (specc_program_v1.verifies == 0)
    return Workers.run(Asked.Workers, Work);
  Checker.emplace(&Loop - specc_program_v1.blocks, addressOf(this));
  Work(0);
  Checker.reset();
}

SweepOutcome Wavefront::finish(ProgramState &State) {
  if (Abandoned) {
    Undo->restore();
    return {.Refuted = std::max<uint64_t>(Claimed, 1), .WasUndone = true};
  }
  if (Finished == 0)
    return {.Refuted = NearsExit ? 0U : 1U, .NearsExit = NearsExit};
  std::memcpy(Frame, TailsFrame, Loop.frame_size);
  State.Errno = Errno != 0 ? Errno : State.Errno;
  State.raise(FloatFlags);
  return {.Iterations = Finished,
          .Work = (now() - StartedAt) * double(BusyCycles) / double(__rdtsc() - FirstCycle),
          .NearsExit = NearsExit};
}

} // namespace

SweepOutcome runWavefront(Pool &Workers, const specc_block &Loop, char *Frame,
                          const WavefrontRequest &Asked, ProgramState &State) {
  // Iterations past an exit are ones that the program never runs.
  std::optional<FaultTrap> Trap;
  if (Loop.wavefront->may_leave != 0)
    Trap.emplace();
  Wavefront Running(Loop, Frame, Asked, State);
  if (!startsOddly(Loop, Frame) && Running.overlaps())
    Running.run(Workers);
  return Running.finish(State);
}

} // namespace specc

using namespace specc;

void specc_pass(unsigned Strand, long Positions) { Inspecting->Ticks.notePass(Strand, Positions); }

void specc_reach(unsigned Access, long Position, long Positions, long First, long Last, long Slack,
                 long Size, long Stride, long Count, long Rows) {
  Inspecting->Ticks.noteReach(Access,
                              {Position, Positions, First, Last, Slack, Size, Stride, Count, Rows});
}

void specc_expect_log(long Size) { Inspecting->LogSize += std::min<size_t>(Size, LargestLog + 1); }

const void *specc_readable(const void *Where) {
  constexpr size_t Widest = 16;
  alignas(Widest) static const std::array<char, Widest> Zeros{};
  return Inspecting->Pages.holds(addressOf(Where)) ? Where : Zeros.data();
}
