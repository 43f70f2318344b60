// Runs a recursion in place, with its calls side by side wherever the inspector
// shows that they touch different memory. Idle workers take the oldest waiting
// call, which is the largest. Below a certain size a hook declines, and the
// recursion goes on in a copy that has no hooks.
#ifndef SPECC_RUNTIME_INPLACE_FORKJOIN_H
#define SPECC_RUNTIME_INPLACE_FORKJOIN_H

#include "platform/Pool.h"
#include "platform/ProgramState.h"
#include "platform/System.h"

namespace specc {

struct ForkResult {
  /// 0 if nothing ran.
  int Exit = 0;
  uint64_t Calls = 0;
  /// The workers' time together.
  Seconds Work = 0;
};

/// `Eager`: fork calls of any size.
ForkResult forkJoin(Pool &Workers, unsigned Count, unsigned Block, char *Frame, bool Eager,
                    ProgramState &State);

} // namespace specc

#endif
