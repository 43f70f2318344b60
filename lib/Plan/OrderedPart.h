// The forward slice of some dependences: all that must run in order once their memory does.
#ifndef SPECC_PLAN_ORDEREDPART_H
#define SPECC_PLAN_ORDEREDPART_H

#include "IR/Exits.h"
#include "Plan/LoopSlice.h"

#include <llvm/Analysis/LoopInfo.h>

namespace specc {

class OrderedPart {
public:
  /// If it `HandsOver`, the part may read what the rest has written earlier in the same iteration.
  OrderedPart(const LoopSlice &Task, bool HandsOver);

  /// Nothing if the part cannot be told from the rest.
  std::optional<Slice> around(const Places &Memory);

  /// The writes that the last part reads, and that are not in it.
  Slice handedOver() const;

  bool leavesLoop(const llvm::Instruction &Branch) const;

private:
  bool conflict(const Footprint &Left, const Footprint &Right) const;
  bool canHandOver(const llvm::Instruction &Writer, const llvm::Instruction &Reader);
  bool mayFollow(const llvm::Instruction &Later, const llvm::Instruction &Earlier);
  bool addMemoryOf(const llvm::Instruction *Step);
  void addControlledBy(llvm::Instruction *Branch);
  bool addJoins();

  const LoopSlice &Task;
  bool HandsOver;
  const llvm::LoopInfo &Loops;
  std::vector<llvm::Instruction *> Accesses;
  /// The blocks that may run after each, in the same iteration.
  llvm::DenseMap<const llvm::BasicBlock *, BlockSet> Following;
  Slice Passed;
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
