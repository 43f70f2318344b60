// Cuts one iteration into *strands*, which pass nothing to each other but through shared memory.
// A wavefront may then interleave them in any order that respects that memory.
//
// A *pinned* instruction touches shared memory or may set `errno`, so it belongs to exactly one
// strand. All else is computed by each strand that needs it.
#ifndef SPECC_PLAN_PROOFS_STRANDS_H
#define SPECC_PLAN_PROOFS_STRANDS_H

#include "Plan/LoopSlice.h"

#include <llvm/Analysis/ScalarEvolution.h>

namespace specc {

bool maySetErrno(const llvm::Instruction &Step);
bool isPinned(const llvm::Instruction &Step, const LoopSlice &Code);

/// For each exit but the latch, the first position at which it could be taken. The optimizer turns
/// a guard such as `j + 1 < w` into one. None may come before the last position.
std::vector<const llvm::SCEV *> sideExitsOf(const llvm::Loop &Along,
                                            llvm::ScalarEvolution &Evolution);

struct Strand {
  Slice Steps;
  /// The header of the loop whose iterations are its positions, if it has one.
  llvm::BasicBlock *Header = nullptr;
};

class Strands {
public:
  /// Takes the edges through shared memory out of the slice's graph. `Logs`: the stores for the
  /// tail.
  Strands(LoopSlice &Head, const Slice &Logs);

  /// In the program's order. None if the loops with positions do not hold most of the work.
  llvm::ArrayRef<Strand> all() const { return Found; }
  /// The requirements that the inspector cannot check, so that strands must.
  const Slice &unforeseenExits() const { return Exits; }

  /// The shared memory that the instruction may touch.
  Footprint sharedOf(const llvm::Instruction *Step) const { return Pinned.lookup(Step); }
  /// Whether an inspector can compute it.
  bool isKnownAhead(llvm::Value *Node) const;
  bool isKnownAhead(const llvm::SCEV *Term) const;
  bool isKnownAhead(const Slice &Steps) const;

private:
  llvm::BasicBlock *headerFor(const Slice &Steps, double &Share) const;

  LoopSlice &Head;
  llvm::DenseMap<const llvm::Instruction *, Footprint> Pinned;
  Slice Exits;
  std::vector<Strand> Found;
};

} // namespace specc

#endif
