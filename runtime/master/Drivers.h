// The ways in which the runtime takes a block over from its hook. Each returns how
// the block was left, or SPECC_UNFINISHED to let the original code go on.
#ifndef SPECC_RUNTIME_MASTER_DRIVERS_H
#define SPECC_RUNTIME_MASTER_DRIVERS_H

#include "master/Runtime.h"

namespace specc {

int driveLoop(Runtime &Shared, unsigned Block, char *Frame, long Trips, ProgramState &State);
int driveSequence(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State);

} // namespace specc

#endif
