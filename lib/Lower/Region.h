// A loop with all that it calls, and what that code does to memory.
#ifndef SPECC_LOWER_REGION_H
#define SPECC_LOWER_REGION_H

#include "Effects/Footprint.h"
#include "Graph/Program.h"

#include <llvm/ADT/BitVector.h>

namespace specc {

class Region {
public:
  /// If it `Delegates`, parts of a task may run on other slaves, so nothing is local.
  Region(const Block &Loop, llvm::Function &Task, const llvm::Function &Native,
         const PointsTo &Whole, bool Delegates = false);
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;

  const Block &loop() const { return Loop; }
  llvm::Function &task() const { return *Functions.front(); }
  /// The task comes first.
  llvm::ArrayRef<llvm::Function *> functions() const { return Functions; }
  const PointsTo &pointers() const { return Pointers; }
  Footprints &effects() { return Effects; }
  const Footprints &effects() const { return Effects; }

  /// It is made in a task and no later task can reach it.
  bool isLocal(ObjectId Id) const { return Local[Id]; }
  bool isFrame(ObjectId Id) const { return Frames[Id]; }
  /// It lies in the shared space, and nothing in the region writes it.
  bool isReadOnly(const Place &Bytes) const;
  bool needsTracking(const Place &Bytes) const {
    return !isLocal(Bytes.Object) && !isReadOnly(Bytes);
  }
  bool delegates() const { return Delegates; }
  bool touches(HiddenState State) const { return !Written[objectOf(State)].empty(); }

  std::string nameOf(const Place &Bytes) const;

  /// Tells the optimizer which of the task's loads are read-only, and which of its
  /// accesses lie apart. The original's locals had that for free.
  void informOptimizer() const;

private:
  void findLocalObjects();
  void separateObjects() const;

  const Block &Loop;
  bool Delegates;
  std::vector<llvm::Function *> Functions;
  PointsTo Pointers;
  Footprints Effects{Pointers};
  llvm::BitVector Local;
  llvm::BitVector Frames;
  /// By object.
  std::vector<Places> Written;
};

} // namespace specc

#endif
