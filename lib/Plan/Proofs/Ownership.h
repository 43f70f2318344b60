// Which accesses of a task need no tracking: those to memory that is the task's own, and reads of
// memory that nothing in the block writes.
#ifndef SPECC_PLAN_PROOFS_OWNERSHIP_H
#define SPECC_PLAN_PROOFS_OWNERSHIP_H

#include "Analysis/Footprint.h"

#include <llvm/ADT/BitVector.h>

namespace specc {

class Ownership {
public:
  struct Circumstances {
    /// Parts of a task may run on other slaves, so nothing is local.
    bool Delegates = false;
    bool IsSequence = false;
  };

  /// `Functions` are all that the block runs.
  Ownership(llvm::ArrayRef<llvm::Function *> Functions, const PointsTo &Pointers,
            const Footprints &Effects, Circumstances Given);

  /// It is made in a task and no later task can reach it.
  bool isLocal(ObjectId Id) const { return Local[Id]; }
  /// It was there before the block, and nothing in the block writes it.
  bool isReadOnly(const Place &Bytes) const;
  bool touches(HiddenState State) const { return !Written[objectOf(State)].empty(); }

  /// Tells the optimizer which of the task's loads are read-only, and which of its
  /// accesses lie apart. The original's locals had that for free.
  void informOptimizer(llvm::Function &Task) const;

private:
  void findLocalObjects();

  const PointsTo &Pointers;
  const Footprints &Effects;
  llvm::BitVector Local;
  /// By object.
  std::vector<Places> Written;
};

} // namespace specc

#endif
