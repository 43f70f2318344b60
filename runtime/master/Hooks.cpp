// Where the master's code enters the runtime.
#include "master/Drivers.h"
#include "master/Lookahead.h"
#include "master/Speculation.h"

using namespace specc;

namespace {

/// Sets the program's state aside while `Body` runs. 0 if the runtime is not to be had.
template <typename Callable> int withRuntime(Callable Body) {
  Runtime *Shared = TheRuntime;
  if (!Shared || __libc_single_threaded == 0 || Shared->Busy)
    return 0;
  Shared->Busy = true;
  ProgramState State;
  State.save();
  int Result = Body(*Shared, State);
  State.restore();
  Shared->Busy = false;
  return Result;
}

} // namespace

__attribute__((nothrow)) int specc_enter_v1(unsigned Block, char *Frame, long Trips) {
  if (!TheRuntime || __libc_single_threaded == 0)
    specc_countdown[Block] = Never;
  return withRuntime([&](Runtime &Shared, ProgramState &State) {
    if (Shared.Computing) {
      Shared.Computing->silence(Block);
      return int(SPECC_UNFINISHED);
    }
    return specc_program_v1.blocks[Block].stage_count == 0
               ? driveLoop(Shared, Block, Frame, Trips, State)
               : driveSequence(Shared, Block, Frame, State);
  });
}

__attribute__((nothrow)) void specc_interrupt() {
  withRuntime([](Runtime &Shared, ProgramState &) {
    Shared.Computing->interrupt();
    return 0;
  });
}

__attribute__((nothrow)) int specc_refine(const void *Value, void *Early, unsigned long Size) {
  if (!TheRuntime || TheRuntime->Open.empty() || TheRuntime->Computing)
    return 0;
  return withRuntime([&](Runtime &Shared, ProgramState &) {
    bool Taken = Shared.Open.back()->guessFromEarlyValue(Value, Size);
    if (Taken)
      std::memcpy(Early, Value, Size);
    Lookahead::attendIfDue(Shared);
    return Taken ? 1 : 0;
  });
}
