// The forward slice of some dependences: all that must run in order once their memory does.
#ifndef SPECC_PLAN_ORDEREDPART_H
#define SPECC_PLAN_ORDEREDPART_H

#include "IR/Exits.h"
#include "Plan/LoopSlice.h"

namespace specc {

class OrderedPart {
public:
  explicit OrderedPart(const LoopSlice &Task)
      : Task(Task), Accesses(Task.accesses()), BeforePause(blocksBeforePause(Task.code())) {}

  /// Nothing if the part cannot be told from the rest.
  std::optional<Slice> around(const Places &Memory);

  bool leavesLoop(const llvm::Instruction &Branch) const;

private:
  bool conflict(const Footprint &Left, const Footprint &Right) const;
  bool addMemoryOf(const llvm::Instruction *Step);
  void addControlledBy(llvm::Instruction *Branch);
  bool addJoins();

  const LoopSlice &Task;
  std::vector<llvm::Instruction *> Accesses;
  BlockSet BeforePause;
  Slice Part;
};

/// What the tail repeats of the head, and what it reads from the log instead.
struct Replay {
  Slice Kept;
  Slice Logged;

  Replay(const DependenceGraph &Task, const Slice &Ordered);
};

} // namespace specc

#endif
