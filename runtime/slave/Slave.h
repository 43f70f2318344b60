// A slave's life: take a task, run it, report, and stay fit for the next one
// whatever the task did.
#ifndef SPECC_RUNTIME_SLAVE_SLAVE_H
#define SPECC_RUNTIME_SLAVE_SLAVE_H

#include "slave/View.h"

namespace specc {

/// Serves the master that started this process, through its memory file.
[[noreturn]] void runLocalSlave(const Snapshot &Taken);

/// Serves the master among a launcher's ranks, or the parent that spawned this process, through MPI
/// alone.
[[noreturn]] void runRemoteSlave(const ExtentSet &Spare);

} // namespace specc

#endif
