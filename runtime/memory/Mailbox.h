// Lets the master, on reaching a task that is still running, see how far it has come and take what
// it has done so far. Each local slave has one, in memory that the two share.
#ifndef SPECC_RUNTIME_MEMORY_MAILBOX_H
#define SPECC_RUNTIME_MEMORY_MAILBOX_H

#include "memory/Patch.h"
#include "platform/System.h"

#include <atomic>

namespace specc {

struct alignas(LineSize) Mailbox {
  /// From the slave: its task, since when, and the iterations done.
  std::atomic<uint64_t> Task;
  std::atomic<Seconds> StartedAt;
  std::atomic<uint64_t> Done;
  /// How many clones of this number are inside a task. One that has been replaced may still be.
  std::atomic<unsigned> Busy;
  /// From the master: this task is to stop after its present step.
  std::atomic<uint64_t> Stop;

  static Mailbox &of(unsigned Slave) { return pointerTo<Mailbox>(layout::Mailboxes.Begin)[Slave]; }
};

} // namespace specc

#endif
