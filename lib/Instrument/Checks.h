// Decides where a function tells the tracker of its accesses, as seldom as it can.
//
// An inner loop's affine accesses become one range before the loop, so that the
// loop still vectorizes. A read range may be too large. A write range is exact,
// and moves only past reads that cannot overlap it, since it would hide them.
#ifndef SPECC_INSTRUMENT_CHECKS_H
#define SPECC_INSTRUMENT_CHECKS_H

#include "IR/FunctionEditor.h"

namespace specc {

/// In the order in which they must be made at one point.
enum class CheckKind : uint8_t { Read, Add4, Add8, Write };

/// Where a check's range lies in each iteration of the loop around it, as known before that loop.
struct Rows {
  llvm::Instruction *Before = nullptr;
  /// As in `specc_rows`.
  std::array<llvm::Value *, 4> Fields{};
};

struct Check {
  CheckKind Kind = CheckKind::Read;
  llvm::Value *Pointer = nullptr;
  llvm::Value *Size = nullptr;
  llvm::Instruction *Before = nullptr;
  unsigned Site = 0;
  /// What the source promises. The test is right without it, but slow.
  uint64_t Alignment = 1;
  /// If set, the read is of a stamp of that group, and only compares it with this.
  llvm::Value *Comparand = nullptr;
  unsigned StampGroup = 0;
  std::optional<Rows> Table;
};

/// An attribute of a function that may enter a block, through its callees too.
constexpr const char *DelegatesMark = "specc-delegates";

/// Adds the code that computes the ranges. The function's loops must be normal.
std::vector<Check> planChecks(llvm::Function &Code, FunctionEditor &Tools);

} // namespace specc

#endif
