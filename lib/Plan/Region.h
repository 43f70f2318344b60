// A loop with all that it calls, and what that code does to memory.
#ifndef SPECC_PLAN_REGION_H
#define SPECC_PLAN_REGION_H

#include "Graph/Program.h"
#include "IR/FunctionEditor.h"
#include "Plan/Proofs/Ownership.h"

#include <llvm/ADT/BitVector.h>

namespace specc {

class Region {
public:
  /// If it `Delegates`, parts of a task may run on other slaves, so nothing is local.
  Region(const Block &Loop, llvm::Function &Task, const llvm::Function &Native,
         const PointsTo &Whole, FunctionEditor &Tools, bool Delegates = false);
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;

  const Block &loop() const { return Loop; }
  llvm::Function &task() const { return *Functions.front(); }
  /// The task comes first.
  llvm::ArrayRef<llvm::Function *> functions() const { return Functions; }
  const PointsTo &pointers() const { return Pointers; }
  Footprints &effects() { return Effects; }
  const Footprints &effects() const { return Effects; }

  const Ownership &ownership() const { return Proven; }

  bool isLocal(ObjectId Id) const { return Proven.isLocal(Id); }
  bool isFrame(ObjectId Id) const { return Frames[Id]; }
  bool needsTracking(const Place &Bytes) const {
    return !isLocal(Bytes.Object) && !Proven.isReadOnly(Bytes);
  }
  bool delegates() const { return Delegates; }
  bool touches(HiddenState State) const { return Proven.touches(State); }

  /// The number of a load's group if it reads a stamp, or 0. See Stamps.h.
  unsigned stampGroupOf(const llvm::Instruction &Step) const { return Stamps.lookup(&Step); }

  std::string nameOf(const Place &Bytes) const;

private:
  const Block &Loop;
  bool Delegates;
  std::vector<llvm::Function *> Functions;
  PointsTo Pointers;
  Footprints Effects;
  Ownership Proven;
  llvm::BitVector Frames;
  llvm::DenseMap<const llvm::Instruction *, unsigned> Stamps;
};

} // namespace specc

#endif
