// Bounds on a pointer's distance from its base. They come from the values that subscripts take. C's
// types would not do, since programs index past them.
#ifndef SPECC_ANALYSIS_SUBSCRIPTS_H
#define SPECC_ANALYSIS_SUBSCRIPTS_H

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Value.h>

#include <optional>

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace specc {

/// In bytes.
struct SubscriptBound {
  llvm::Value *Base = nullptr;
  int64_t Least = 0;
  int64_t Most = 0;
  /// The distance is a multiple of this.
  int64_t Unit = 1;
};
using SubscriptBounds = llvm::DenseMap<const llvm::Value *, SubscriptBound>;

/// The optimizer joins the accesses of two branches to two fields. This gives the pointers that it
/// has joined, or else the one.
llvm::SmallVector<llvm::Value *, 2> choicesOf(const llvm::Value *Pointer);

std::optional<SubscriptBound> boundOf(llvm::Value *Pointer, llvm::ScalarEvolution &Evolution);

} // namespace specc

#endif
