// The one task that a slave is running, as tracked code and the library's
// stand-ins see it.
#ifndef SPECC_RUNTIME_SLAVE_TASK_H
#define SPECC_RUNTIME_SLAVE_TASK_H

#include "slave/TaskHeap.h"
#include "slave/Tracker.h"

namespace specc {

struct TaskState {
  Tracker Memory;
  TaskHeap Heap;
  /// For blocks that cannot outlive the task, and so need no tracking.
  TaskHeap PrivateHeap;
  /// Of a tail. The blocks in it have no headers until the head commits.
  Extent HeadArena;
  RegionStart Region;
  /// Changes whenever `Region` does.
  uint64_t RegionNumber = 0;
  Bytes Effects;
  /// Where the last effect begins, so that small writes can be merged.
  size_t LastEffect = 0;
  /// The tracker already knows that the task uses these parts of the hidden state.
  bool UsesRandom = false;
  bool UsesRand48 = false;
  bool UsesStandardStreams = false;
  bool Delegates = false;
  /// Within a call of `qsort`, which has reported its writes beforehand.
  bool IsSorting = false;
  /// One bit for each file that it has opened and not yet closed.
  uint8_t OpenFiles = 0;
  /// If set: whether the instruction that has faulted there can now be run again.
  bool (*MendsFault)(Address) = nullptr;
};

/// Exists in slaves only.
extern TaskState *CurrentTask;

/// Maps what tasks need. False if the address space is not to be had.
bool prepareForTasks(View &Memory);

/// Runs `Code` on the request's inputs, and leaves memory as it was.
TaskResult runTask(const TaskRequest &Request, specc_task *Code);

/// In the master, whose memory is as it was afterwards. Nothing contains a crash, so only for a
/// task that starts from the program's real state.
TaskResult runTaskHere(const TaskRequest &Request, const RegionStart &Region,
                       const ExtentSet &Areas);

/// Abandons the running task. Safe in a signal handler.
[[noreturn]] void endTask(Outcome How, const char *Why, uint64_t Detail = 0);

/// Whether a fault at this address means that a head's log is full.
bool isPastLogEnd(Address Where);

void logEffect(Effect Entry, const char *Data = nullptr);

/// What `errno` holds until the library sets it. Not 0, which `scanf` may store.
constexpr int ErrnoUnset = -1;

/// Moves what the library left in `errno` into the tracked hidden state.
void publishErrno();

} // namespace specc

#endif
