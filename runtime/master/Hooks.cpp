// Where the master's code enters the runtime.
#include "master/Drivers.h"
#include "master/ProgramLoop.h"

using namespace specc;

namespace {

/// Sets the program's state aside while `Body` runs. 0 if the runtime is not to be had.
template <typename Callable> int withRuntime(Callable Body) {
  Runtime *Shared = TheRuntime;
  if (!Shared || !isSingleThreaded() || ProgramState::InRuntime)
    return 0;
  ProgramState::InRuntime = true;
  ProgramState State;
  State.save();
  int Result = Body(*Shared, State);
  State.restore();
  ProgramState::InRuntime = false;
  return Result;
}

} // namespace

__attribute__((nothrow)) int specc_enter_v1(unsigned Block, char *Frame, long Trips) {
  if (!TheRuntime || !isSingleThreaded())
    specc_countdown[Block] = Never;
  return withRuntime([&](Runtime &Shared, ProgramState &State) {
    if (ProgramLoop::computing()) {
      ProgramLoop::computing()->silence(Block);
      return int(SPECC_UNFINISHED);
    }
    return specc_program_v1.blocks[Block].stage_count == 0
               ? driveLoop(Shared, Block, Frame, Trips, State)
               : driveSequence(Shared, Block, Frame, State);
  });
}

__attribute__((nothrow)) void specc_interrupt() {
  withRuntime([](Runtime &, ProgramState &) {
    ProgramLoop::computing()->interrupt();
    return 0;
  });
}

__attribute__((nothrow)) int specc_refine(const void *Value, void *Early, unsigned long Size) {
  if (!TheRuntime || TheRuntime->Sequences.Open.empty() || ProgramLoop::computing())
    return 0;
  return withRuntime([&](Runtime &Shared, ProgramState &) {
    bool Taken = Shared.Sequences.Open.back()->guessFromEarlyValue(Value, Size);
    if (Taken)
      std::memcpy(Early, Value, Size);
    Shared.Sequences.attendIfDue();
    return Taken ? 1 : 0;
  });
}
