// Where the program's first thread is, at each tick of its processor time.
//
// The program must not notice. The timer counts processor time, so it cuts no blocking call short,
// and its signal is one that glibc keeps to itself, so the program can neither see nor block it.
#ifndef SPECC_RUNTIME_PLATFORM_BACKTRACES_H
#define SPECC_RUNTIME_PLATFORM_BACKTRACES_H

#include "memory/ExtentSet.h"
#include "platform/System.h"

#include <array>

namespace specc {

/// The instructions of the program's own code that a stack is in, innermost first, each once.
struct Backtrace {
  std::array<Address, 24> Frames{};
  size_t Size = 0;
};

/// For a signal handler to call.
Backtrace takeBacktrace();

/// Calls `OnTick` from a signal handler in this thread, until it is called again with null.
void setProfilingTick(void (*OnTick)());

} // namespace specc

#endif
