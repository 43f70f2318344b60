// Which accesses of a region need tracking. The answer is attached to each
// instruction, so it outlasts the region's analysis and survives copying.
#ifndef SPECC_PLAN_TRACKING_H
#define SPECC_PLAN_TRACKING_H

#include "IR/FunctionEditor.h"
#include "Plan/Region.h"

#include <map>

namespace specc {

struct Tracking {
  /// One bit for each tracked object that it may touch, numbered within its
  /// function. Without a bit in common, two accesses do not overlap.
  uint64_t Reads = 0;
  uint64_t Writes = 0;
  /// It allocates a block that never leaves the task.
  bool Private = false;
  unsigned Site = 0;
  /// Not 0: it loads a stamp of that group.
  unsigned StampGroup = 0;
};

/// An instruction that has lost its mark is tracked.
Tracking trackingOf(const llvm::Instruction &Step);
/// A call of the library that needs no stand-in there.
bool readsUntrackedText(const llvm::Instruction &Step);
void copyTracking(const llvm::Instruction &From, llvm::Instruction &To);
void markUntracked(llvm::Instruction &Step);

/// Marks regions, and keeps the copies of their callees. Regions that treat a
/// callee alike share one copy.
class TrackingMarker {
public:
  /// If it `Audits`, untracked accesses get sites too.
  TrackingMarker(FunctionEditor &Tools, std::vector<Site> &Sites, bool Audits)
      : Tools(Tools), Sites(Sites), Audits(Audits) {}

  /// Marks the region's task. Returns the marked copy of each of its callees.
  llvm::DenseMap<llvm::Function *, llvm::Function *> mark(Region &Subject);

  /// All those copies.
  llvm::ArrayRef<llvm::Function *> callees() const { return Made; }
  unsigned siteFor(Site Access);

private:
  std::vector<Tracking> decide(Region &Subject, llvm::Function &Code);

  FunctionEditor &Tools;
  std::vector<Site> &Sites;
  bool Audits;
  std::map<Site, unsigned> SiteNumbers;
  /// By original, and a digest of the decisions for all that it reaches.
  std::map<std::pair<llvm::Function *, std::string>, llvm::Function *> Copies;
  std::vector<llvm::Function *> Made;
};

void redirectCalls(llvm::Function &Code,
                   const llvm::DenseMap<llvm::Function *, llvm::Function *> &Callees);

} // namespace specc

#endif
