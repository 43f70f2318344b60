// How a slave hears of faults and messages in the middle of a task.
#ifndef SPECC_RUNTIME_PLATFORM_INTERRUPTS_H
#define SPECC_RUNTIME_PLATFORM_INTERRUPTS_H

#include "memory/Layout.h"

namespace specc {

/// Each gets the interrupted instruction, and may leave by a jump.
struct InterruptHandlers {
  void (*OnFault)(bool IsAccess, Address Where, Address Interrupted);
  void (*OnMessage)(Address Interrupted);
};

void handleInterrupts(InterruptHandlers Given);
/// Until then. Threads that start meanwhile never take one.
void holdInterrupts();
/// Calls `OnMessage` once.
void interruptAfter(long Microseconds);

} // namespace specc

#endif
