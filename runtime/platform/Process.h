// This process, and the helpers that it starts.
#ifndef SPECC_RUNTIME_PLATFORM_PROCESS_H
#define SPECC_RUNTIME_PLATFORM_PROCESS_H

#include "platform/System.h"

namespace specc {

int processId();
int parentProcessId();
void copyHostName(std::span<char> Target);

/// Safe on a bare thread, and raises no floating-point flag.
void sleepMicroseconds(long Count);
/// Lets short sleeps end on time.
void sharpenTimers();
void endWithinSeconds(unsigned Count);

/// Makes the loader put this library into the programs that the process starts.
bool preloadInChildren(std::span<const char> Library);

/// A copy at the lowest priority, which holds none of the program's outputs and ends with it.
/// Unlike `fork`, this runs no handlers, and the program's `wait` does not see it. 0 in the copy.
int forkUnseen();
/// Reaps it if so.
bool hasEnded(int Child);
void killChild(int Child);

} // namespace specc

#endif
