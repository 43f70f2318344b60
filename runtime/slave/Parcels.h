// The pages of a large block that a task has allocated need no tracking, since nobody else has seen
// them. If the block outlives the task, a local slave sets them aside as *parcels*, and the master
// copies those straight into the arena that it lent.
#ifndef SPECC_RUNTIME_SLAVE_PARCELS_H
#define SPECC_RUNTIME_SLAVE_PARCELS_H

#include "engine/Protocol.h"

namespace specc {

/// Moves the pages of the result's allocations that are `Owned` out of later tasks' reach.
/// False on failure.
bool packParcels(const ExtentSet &Owned, TaskResult &Result);
/// Once the master has taken them, or has cancelled the task.
void dropParcels(TaskId Id);

/// In the master. False if the slave has ended, or the kernel does not let the master read it.
bool unpackParcels(const TaskResult &Result, Extent Arena);

} // namespace specc

#endif
