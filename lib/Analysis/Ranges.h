// Proves which ranges of memory a recursive function can touch, in terms of its
// arguments: that `sort(items, spare, count)` stays within `count` items of each.
//
// It guesses many loop invariants and bounds, follows every path to see which are
// broken, drops those, and repeats until the rest hold. A recursive call is taken
// to keep the bounds that are left, which is sound by induction on its depth.
#ifndef SPECC_ANALYSIS_RANGES_H
#define SPECC_ANALYSIS_RANGES_H

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>

#include <optional>
#include <vector>

namespace specc {

/// An address: `Offset` plus multiples of arguments, of the addresses of globals
/// and, where `Loaded`, of the values that globals hold.
struct Bound {
  struct Part {
    llvm::Value *Source = nullptr;
    bool Loaded = false;
    int64_t Factor = 1;
  };
  std::vector<Part> Parts;
  int64_t Offset = 0;
};

/// Lies at or above all of `Lower`, and below all of `Upper`.
struct Range {
  std::vector<Bound> Lower;
  std::vector<Bound> Upper;
};

struct ProvenRanges {
  /// The proof needs these arguments to lie from 0 to below 2 to the power `bitsOf`.
  std::vector<unsigned> Natural;
  static unsigned bitsOf(const llvm::Type &Of) {
    return std::min(44U, Of.getIntegerBitWidth() - 2);
  }
  std::vector<Range> Ranges;
};

/// `Code` calls `Self` to recurse. The ranges hold the accesses that `Matters`
/// picks, but for those to its own stack. A global that it loads through an access
/// that does not matter must never change.
std::optional<ProvenRanges>
proveRanges(llvm::Function &Code, const llvm::Function &Self,
            llvm::function_ref<bool(const llvm::Instruction &)> Matters);

} // namespace specc

#endif
