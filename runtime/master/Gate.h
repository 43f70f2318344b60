// The one gate that results pass through into the program's memory. A task counts only if all that
// it read is what memory now holds; everything else in the runtime merely chooses which tasks to
// try.
#ifndef SPECC_RUNTIME_MASTER_GATE_H
#define SPECC_RUNTIME_MASTER_GATE_H

#include "cluster/Cluster.h"
#include "cluster/ScratchFilter.h"
#include "library/Streams.h"
#include "platform/ProgramState.h"
#include "verify/Claims.h"

namespace specc {

class Gate : public CommitTarget {
public:
  Gate(Cluster &Slaves, Streams &Files, ProgramState &State, unsigned Block)
      : Space(Slaves.Space), Slaves(Slaves), Files(Files), State(State), Audit(Block) {}

  std::vector<Patch> staleReads(std::span<const Patch> Reads) override;
  const char *obstacleTo(const TaskResult &Result, const TaskResult *Head) override;
  void commit(const TaskResult &Result, Extent Arena) override;
  Extent lendArena(size_t Size) override;
  void takeBack(Extent Arena) override;

  /// Whether it sets `errno` or uses a stream.
  static bool usesLibrary(const TaskResult &Result);
  /// Slaves are not told of scratch, until a conflict shows that they may need it.
  void withholdScratch() { Scratch.emplace(); }
  void revealScratch() {
    if (Scratch)
      Slaves.publish(Scratch->reveal());
  }
  /// For tasks that never read what another writes.
  void withholdAll() { Publishes = false; }
  /// The next task's claims need not hold beside those before.
  void restartAudit() { Audit.restart(); }

private:
  AddressSpace &Space;
  Cluster &Slaves;
  Streams &Files;
  ProgramState &State;
  ClaimAudit Audit;
  std::optional<ScratchFilter> Scratch;
  bool Publishes = true;
};

} // namespace specc

#endif
