// What happens when the hook of a sequence enters the runtime.
//
// A proven recursion forks in place. Any other sequence runs stage by stage on the
// master, under a ticker, so that one that turns out to be long can send the stages
// after it to slaves. A short one only sets its hook's countdown.
#include "inplace/ForkJoin.h"
#include "master/Drivers.h"
#include "master/ProgramLoop.h"
#include "platform/Signals.h"
#include "platform/Ticker.h"

#include <bit>
#include <utility>

namespace specc {
namespace {

constexpr Seconds ShortestFork = 100e-6;
constexpr Seconds ShortestLookahead = 2e-3;
/// A short sequence is timed this often, in case it has grown.
constexpr Seconds LookInterval = 10e-3;

void onTick() {
  if (std::exchange(ProgramState::InRuntime, true))
    return;
  if (!TheRuntime->Sequences.Open.empty() && !ProgramLoop::computing())
    TheRuntime->Sequences.attend();
  ProgramState::InRuntime = false;
}

/// Of a recursion: enough levels for uneven halves to even out.
unsigned deepestLevel(const Settings &Config) {
  return std::bit_width(std::max(Config.Slaves, 2U)) + (Config.forced() ? 0 : 6);
}

int runInPlace(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State) {
  Shared.Workers.grow(Shared.Config.Slaves);
  Seconds Start = now();
  ForkResult Forked =
      forkJoin(Shared.Workers, Shared.Config.Slaves, Block, Frame, Shared.Config.forced(), State);
  if (Forked.Exit != SPECC_UNFINISHED) {
    Shared.Books.Blocks[Block].Stages[0].Forks += Forked.Calls;
    Seconds Wall = now() - Start;
    Shared.Books.Blocks[Block].Stages[0].Wall += Wall;
    Shared.Loops.noteParallel(Wall, Forked.Work);
    Shared.Books.noteInPlace(Block, Shared.Config.Slaves, Start, Wall, Forked.Work, Forked.Work);
  }
  return Forked.Exit;
}

int lookAhead(Runtime &Shared, unsigned Block, char *Frame, SequenceRecord &Record,
              ProgramState &State) {
  std::optional<Ticker> Ticks;
  if (Shared.Sequences.Open.empty())
    Ticks.emplace(onTick);
  StageSpeculator Ahead(Shared.Sequences, Block, Frame, Record, State);
  ++Record.Depth;
  specc_countdown[Block] = 0;
  int Exit = Ahead.run();
  --Record.Depth;
  return Exit;
}

} // namespace

int driveSequence(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State) {
  const specc_block &Sequence = specc_program_v1.blocks[Block];
  SequenceRecord &Record = Shared.SequenceRecords[Block];
  bool Forced = Shared.Config.forced();
  bool Outermost = Record.Depth == 0;
  if (Record.Depth >= deepestLevel(Shared.Config))
    return SPECC_UNFINISHED;
  if (constexpr uint64_t AlwaysEntered = 8;
      Forced && Outermost && ++Record.Entries > AlwaysEntered) {
    specc_countdown[Block] = long(Record.Entries * Record.Entries);
    if (!std::has_single_bit(Record.Entries))
      return SPECC_UNFINISHED;
  }
  // A handler could change memory that tasks take as read-only, or jump out. Asking takes
  // long enough to make a short recursion look long, so only its top level does.
  if (Outermost && Shared.Sequences.Open.empty() && programHandlesSignals()) {
    specc_countdown[Block] = Never;
    return SPECC_UNFINISHED;
  }

  Seconds Start = now();
  int Exit = SPECC_UNFINISHED;
  bool Forks = Sequence.in_place && Shared.canUseWorkers(State);
  if (Forks)
    Exit = runInPlace(Shared, Block, Frame, State);
  Forks &= Exit != SPECC_UNFINISHED;
  if (!Forks && Sequence.tracked && Shared.canUseSlaves(State))
    Exit = lookAhead(Shared, Block, Frame, Record, State);

  if (Shared.Sequential) {
    ++Record.Depth;
    specc_countdown[Block] = 0;
    Exit = Shared.Sequential->runSequence(Shared, Block, Frame, State);
    --Record.Depth;
  }
  Seconds Duration = now() - Start;
  if (Outermost && !Forced && Duration < (Forks ? ShortestFork : ShortestLookahead)) {
    // The hook's own cost is in that duration, so the count goes by the entries since the last
    // look.
    double Rate = double(Record.Entries + 1) / (now() - std::exchange(Record.LookedAt, now()));
    Record.Entries = uint64_t(std::min(LookInterval * Rate, 8.0 * double(Record.Entries + 1)));
    specc_countdown[Block] = long(Record.Entries);
  } else if (Outermost && !Forced) {
    Record.Entries = 0;
    Shared.Loops.SoFar.Long += Duration;
    if (Shared.Sequential)
      Shared.Sequential->skipEntries(Block, 1);
  }
  return Exit;
}

} // namespace specc
