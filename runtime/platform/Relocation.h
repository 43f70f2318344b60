// A remote slave's heap, mappings and stack would come to lie where the master's are, above all
// where Linux does not randomize them. So it moves out of the way.
#ifndef SPECC_RUNTIME_PLATFORM_RELOCATION_H
#define SPECC_RUNTIME_PLATFORM_RELOCATION_H

#include "memory/ExtentSet.h"

namespace specc {

/// Before anything is allocated.
void keepMastersAddressesFree();

/// Leaves the stack, and the environment on it. `Serve` gets the mappings that it may replace.
[[noreturn]] void leaveStack(void (*Serve)(const ExtentSet &Spare));

} // namespace specc

#endif
