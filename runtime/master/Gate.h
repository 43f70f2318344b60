// The one gate that results pass through. A task counts only if all that it read
// is what memory now holds; everything else in the runtime merely chooses which
// tasks to try.
#ifndef SPECC_RUNTIME_MASTER_GATE_H
#define SPECC_RUNTIME_MASTER_GATE_H

#include "master/Cluster.h"
#include "master/Streams.h"
#include "platform/ProgramState.h"

namespace specc {

class Gate {
public:
  Gate(AddressSpace &Space, Cluster &Slaves, Streams &Files, ProgramState &State)
      : Space(Space), Slaves(Slaves), Files(Files), State(State) {}

  /// The first reads that no longer hold, cut down to the bytes that differ.
  std::vector<Patch> staleReads(std::span<const Patch> Reads) const;
  /// For a task without stale reads: false if the master must do it itself.
  bool canCommit(const TaskResult &Result) const;
  /// False if the result depends on how the two parts of a task would have taken turns.
  static bool canJoin(const TaskResult &Head, const TaskResult &Tail);
  /// Whether it sets `errno` or uses a stream.
  static bool usesLibrary(const TaskResult &Result);
  /// Takes the arena over.
  void commit(const TaskResult &Result, Extent Arena);

private:
  AddressSpace &Space;
  Cluster &Slaves;
  Streams &Files;
  ProgramState &State;
};

} // namespace specc

#endif
