#include "inplace/Tiles.h"

#include <algorithm>

namespace specc {
namespace {

/// Set while a nest runs as a whole. In a sweep, each chunk runs its own parallel loops.
Pool *Helping;
std::atomic<uint32_t> HelpersFlags;

struct ParallelLoop {
  std::atomic<long> Next;
  long End;
  long Step;
  long Workers;
};

struct Share {
  void *Context;
  ParallelLoop *Whole;
};

} // namespace

SweepOutcome runTiled(Pool &Workers, const specc_block &Loop, char *Frame, uint64_t Iterations,
                      unsigned Chunks, ProgramState &State) {
  if (Chunks != 0)
    return sweep(Workers, Loop, Loop.tiled, Frame, Iterations, Chunks, State);
  Seconds Start = now();
  Helping = &Workers;
  bool Ran = State.run(Loop.tiled, Frame, Iterations) == SPECC_UNFINISHED;
  Helping = nullptr;
  State.raise(HelpersFlags.exchange(0));
  return {.Iterations = Ran ? Iterations : 0, .Work = now() - Start, .NearsExit = !Ran};
}

} // namespace specc

using namespace specc;

void specc_parallel_loop(void (*Body)(void *), void *Context, long First, long End, long Step) {
  bool Shares = Helping && End - First > Step;
  ParallelLoop Whole{First, End, Step, Shares ? long(Helping->size()) : 0};
  Share Each{Context, &Whole};
  if (!Shares)
    return Body(&Each);
  FloatModes Modes = FloatModes::current();
  HelpersFlags |= raisedFloatFlags();
  Helping->run(Whole.Workers, [&](unsigned) {
    Modes.install();
    Body(&Each);
    HelpersFlags |= raisedFloatFlags();
  });
  Modes.install();
}

/// Ranges shrink toward the end, which evens out triangular nests.
char specc_next_range(void *Given, long *First, long *End) {
  ParallelLoop &Whole = *static_cast<Share *>(Given)->Whole;
  *First = Whole.Next;
  do {
    if (*First >= Whole.End)
      return 0;
    long Left = (Whole.End - *First - 1) / Whole.Step + 1;
    long Taken = Whole.Workers == 0 ? Left : std::max(Left / (4 * Whole.Workers), 1L);
    *End = std::min(*First + Taken * Whole.Step, Whole.End);
  } while (!Whole.Next.compare_exchange_weak(*First, *End));
  return 1;
}
