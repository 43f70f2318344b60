// The forward slice of some dependences: all that must run in order once their memory does.
#ifndef SPECC_PLAN_ORDEREDPART_H
#define SPECC_PLAN_ORDEREDPART_H

#include "IR/Exits.h"
#include "Plan/LoopSlice.h"

#include <llvm/Analysis/LoopInfo.h>

namespace specc {

/// What an ordered part may read of what the rest has written earlier in the same iteration.
enum class Handover : uint8_t {
  Nothing,
  /// Blocks that the iteration has allocated. No earlier iteration can reach them.
  NewBlocks,
  /// Only a task of one iteration keeps later writes from an earlier tail.
  Anything
};

class OrderedPart {
public:
  OrderedPart(const LoopSlice &Task, Handover Allowed);

  /// Nothing if the part cannot be told from the rest.
  std::optional<Slice> around(const Places &Memory);

  /// The writes that the last part reads, and that are not in it.
  Slice handedOver() const;

  bool leavesLoop(const llvm::Instruction &Branch) const;

private:
  bool conflict(const Footprint &Left, const Footprint &Right) const;
  bool canHandOver(const llvm::Instruction &Writer, const llvm::Instruction &Reader);
  bool fillsNewBlock(const llvm::Instruction &Writer) const;
  bool mayFollow(const llvm::Instruction &Later, const llvm::Instruction &Earlier);
  bool addMemoryOf(const llvm::Instruction *Step);
  void addControlledBy(llvm::Instruction *Branch);
  bool addJoins();

  const LoopSlice &Task;
  Handover Allowed;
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

  /// The tail also runs `Shared`, and computes again the values that it `Repeats`.
  Replay(const DependenceGraph &Task, const Slice &Ordered, const Slice &Shared = {},
         llvm::function_ref<bool(llvm::Instruction &)> Repeats = {});

  /// Of the task's time, with the logging.
  double shareOf(const DependenceGraph &Task) const;
};

} // namespace specc

#endif
