// A slave with a large task hands parts of it to idle slaves: later iterations of
// a loop inside it, or the rest of a sequence.
//
// A child starts from its parent's stack and uncommitted writes. The parent is the
// child's gate: it compares the child's reads with what it sees itself, and then
// makes the child's reads, writes and effects its own.
#ifndef SPECC_RUNTIME_SLAVE_SUBMASTER_H
#define SPECC_RUNTIME_SLAVE_SUBMASTER_H

#include "engine/Engine.h"

namespace specc {

/// The master, as a sub-master sees it. It chooses the slaves, and cancels what it cannot place.
class Agency : public SlaveLink {
public:
  /// How many slaves the master has said are idle, less the offers since.
  virtual unsigned idleSlaves() = 0;
};

/// Before each task.
void beginSubmaster(Agency &Master, const TaskRequest &Request);
/// The task's children so far.
const std::vector<Delegated> &delegatedTasks();
/// Offers the rest of the outermost sequences that the task is in.
void offerOpenSequences();
/// Runs a sequence from a stage to its exit.
int runSequence(unsigned Block, specc_task *Code, char *Frame, unsigned Stage);

} // namespace specc

#endif
