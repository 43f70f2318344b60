#include "inplace/Sweep.h"

#include "inplace/Aliases.h"
#include "inplace/Inspection.h"
#include "inplace/StridedInterval.h"
#include "memory/Patch.h"
#include "verify/Races.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

namespace specc {
namespace {

struct alignas(LineSize) FrameLine {
  LineBytes Bytes;
};

/// How many of the first chunks are independent of each other.
size_t independentChunks(std::span<const AccessSet> Reaches, std::string_view Accesses,
                         size_t Chunks) {
  long Budget = 500'000;
  auto At = [&](size_t Part, size_t Access) -> const AccessSet & {
    return Reaches[Part * Accesses.size() + Access];
  };
  std::vector<StridedInterval> Whole(Accesses.size());
  for (size_t Part = 0; Part < Chunks; ++Part)
    for (size_t Access = 0; Access < Accesses.size(); ++Access)
      Whole[Access].cover(At(Part, Access).hull());

  for (size_t Write = 0; Write < Accesses.size(); ++Write)
    if (Accesses[Write] == 'W' && hasAlias(Whole[Write].bounds()))
      return 1;
  for (size_t Write = 0; Write < Accesses.size(); ++Write)
    for (size_t Other = 0; Accesses[Write] != 'r' && Other < Accesses.size(); ++Other)
      for (size_t One = 0; One < Chunks; ++One)
        if (At(One, Write).hull().overlaps(Whole[Other]))
          for (size_t Two = 0; std::max(One, Two) < Chunks; ++Two)
            if (One != Two && At(One, Write).overlaps(At(Two, Other), Budget))
              Chunks = std::max(One, Two);
  return Chunks;
}

template <typename T> T valueAt(const char *Where) {
  T Value{};
  std::memcpy(&Value, Where, sizeof Value);
  return Value;
}

template <typename Narrow, typename Wide>
bool isLess(const char *Left, const char *Right, size_t Size) {
  return Size == sizeof(Narrow) ? valueAt<Narrow>(Left) < valueAt<Narrow>(Right)
                                : valueAt<Wide>(Left) < valueAt<Wide>(Right);
}

/// Every chunk began from `Initial`. In order, so that the first of equals stays.
void fold(const specc_carried &Variable, const char *Initial, const char *Partial, char *Total) {
  specc_fold Kind = Variable.fold;
  if (Kind == SPECC_SUM) {
    uint64_t Before = 0;
    uint64_t After = 0;
    std::memcpy(&Before, Initial, Variable.size);
    std::memcpy(&After, Partial, Variable.size);
    Sum{addressOf(Total), Variable.size, After - Before}.apply();
    return;
  }
  bool Lowers = Kind == SPECC_SIGNED_MIN || Kind == SPECC_UNSIGNED_MIN || Kind == SPECC_FLOAT_MIN;
  auto *Less = Kind >= SPECC_FLOAT_MIN      ? isLess<float, double>
               : Kind >= SPECC_UNSIGNED_MIN ? isLess<uint32_t, uint64_t>
                                            : isLess<int32_t, int64_t>;
  if (Lowers ? Less(Partial, Total, Variable.size) : Less(Total, Partial, Variable.size))
    std::memcpy(Total, Partial, Variable.size);
}

} // namespace

bool startsOddly(const specc_block &Loop, const char *Frame) {
  return std::ranges::any_of(
      std::span(Loop.carried, Loop.carried_count), [&](const specc_carried &Variable) {
        if (Variable.fold < SPECC_FLOAT_MIN)
          return false;
        const char *Where = Frame + Variable.offset;
        double Value =
            Variable.size == sizeof(float) ? valueAt<float>(Where) : valueAt<double>(Where);
        return std::isnan(Value) || (Value == 0 && std::signbit(Value));
      });
}

SweepOutcome sweep(const ChunkRunner &Run, const specc_block &Loop, char *Frame,
                   uint64_t Iterations, unsigned Chunks, ProgramState &State) {
  std::span Carried(Loop.carried, Loop.carried_count);
  std::string_view Accesses = Loop.accesses;
  size_t Lines = alignUp(Loop.frame_size, LineSize) / LineSize;
  // They keep their memory, so that short sweeps allocate nothing.
  static std::vector<FrameLine> Frames;
  static std::vector<AccessSet> Reaches;
  static std::vector<SweepChunk> Parts;
  Frames.resize((Chunks + 2) * Lines);
  Reaches.resize(std::max(Reaches.size(), Chunks * Accesses.size()));
  Parts.assign(Chunks, {});
  char *Scratch = Frames[Chunks * Lines].Bytes.data();
  char *Final = Frames[(Chunks + 1) * Lines].Bytes.data();
  std::memcpy(Scratch, Frame, Loop.frame_size);

  SweepOutcome Result;
  unsigned Inspected = 0;
  State.modes().install();
  for (SweepChunk &Part : Parts) {
    Part.Count = (Iterations - Result.Iterations) / (Chunks - Inspected);
    Part.Frame = Frames[Inspected * Lines].Bytes.data();
    std::memcpy(Part.Frame, Scratch, Loop.frame_size);
    std::span Own = std::span(Reaches).subspan(Inspected * Accesses.size(), Accesses.size());
    std::ranges::for_each(Own, &AccessSet::clear);
    reportTo(Own.data());
    Result.NearsExit = Loop.inspector(Scratch, Part.Count) != SPECC_UNFINISHED;
    if (Result.NearsExit)
      break;
    std::ranges::for_each(Own, &AccessSet::close);
    Result.Iterations += Part.Count;
    // Most loops that depend on themselves show it at once.
    if (++Inspected == 2 && Chunks > 4 && independentChunks(Reaches, Accesses, 2) < 2)
      break;
  }

  ProgramState::useRuntimeModes();
  if (Inspected < 2)
    return {.NearsExit = true};
  auto Independent = unsigned(independentChunks(Reaches, Accesses, Inspected));
  if (Independent < 2 || startsOddly(Loop, Frame))
    return {.Refuted = Parts.front().Count};
  unsigned Ran = Run(std::span(Parts).first(Independent),
                     std::span(Reaches).first(Independent * Accesses.size()));
  for (; Inspected > Ran; Result.NearsExit = false)
    Result.Iterations -= Parts[--Inspected].Count;
  std::memcpy(Final, Inspected < Chunks ? Parts[Inspected].Frame : Scratch, Loop.frame_size);

  for (const SweepChunk &Part : std::span(Parts).first(Inspected)) {
    for (const specc_carried &Variable : Carried)
      if (Variable.fold != SPECC_NO_FOLD)
        fold(Variable, Frame + Variable.offset, Part.Frame + Variable.offset,
             Final + Variable.offset);
    State.Errno = Part.Errno != 0 ? Part.Errno : State.Errno;
    State.raise(Part.FloatFlags);
    Result.Work += Part.Duration;
  }
  std::memcpy(Frame, Final, Loop.frame_size);
  return Result;
}

SweepOutcome sweep(Pool &Workers, const specc_block &Loop, specc_task *Code, char *Frame,
                   uint64_t Iterations, unsigned Chunks, ProgramState &State) {
  FloatModes Modes = State.modes();
  auto RunAll = [&](std::span<SweepChunk> Parts, std::span<const AccessSet>) {
    auto RunChunk = [&](unsigned Index) {
      SweepChunk &Part = Parts[Index];
      Seconds Start = now();
      Modes.install();
      errno = 0;
      Code(Part.Frame, Part.Count);
      Part.Errno = errno;
      Part.FloatFlags = raisedFloatFlags();
      ProgramState::useRuntimeModes();
      Part.Duration = now() - Start;
    };
    if (specc_program_v1.verifies != 0)
      runCheckingRaces(&Loop - specc_program_v1.blocks, Parts.size(), RunChunk);
    else
      Workers.run(Parts.size(), RunChunk);
    return unsigned(Parts.size());
  };
  return sweep(std::ref(RunAll), Loop, Frame, Iterations, Chunks, State);
}

} // namespace specc
