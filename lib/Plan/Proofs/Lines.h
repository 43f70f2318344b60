// Follows an address through the positions of a strand's loop, in code that goes before that loop.
#ifndef SPECC_PLAN_PROOFS_LINES_H
#define SPECC_PLAN_PROOFS_LINES_H

#include "Plan/Proofs/Strands.h"
#include "Plan/Proofs/Taps.h"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

namespace specc {

/// A value that moves one way from `First` to `Last`, and strays from the straight line between
/// them by at most `Slack`. Something from 0 to `Spread` is then added to it.
struct Line {
  llvm::Value *First = nullptr;
  llvm::Value *Last = nullptr;
  llvm::Value *Slack = nullptr;
  int64_t Spread = 0;
};

class LineBuilder {
public:
  /// `Positions`: how many the loop has. With `Deeper`, the conditions are those of one tap.
  LineBuilder(const llvm::Loop &Along, Taps *Deeper, llvm::Value *Positions, const Strands &Parts,
              llvm::ScalarEvolution &Evolution, llvm::SCEVExpander &Expander);

  /// Leaves out positions at either end, where the conditions around the block are surely false.
  /// Without that, a guarded `row[j + 1]` would seem to reach the start of the next row.
  void keepPositionsOf(llvm::BasicBlock *Part, const llvm::DominatorTree &Dominators);
  /// Over the positions that are left. It may add requirements that narrow values do not wrap.
  std::optional<Line> follow(const llvm::SCEV *Term);
  /// Null unless the value is known before the loop. It is sign-extended.
  llvm::Value *fixed(const llvm::SCEV *Term);

  llvm::Value *firstPosition() const { return From; }
  llvm::Value *positions();
  /// Adds the requirements, once the line is going to be used.
  void commit();

private:
  const llvm::SCEV *termOf(llvm::Value *Node);
  void keepIf(llvm::Value *Holds);
  void keepWhere(llvm::Value *Condition, bool Truth);
  void keepWhere(llvm::CmpInst::Predicate Relation, const llvm::SCEVAddRecExpr &Moving,
                 const llvm::SCEV *Bound);
  std::optional<Line> followMoving(const llvm::SCEV *Term);
  std::optional<Line> followExactly(const llvm::SCEV *Term, bool Signed);
  std::optional<Line> followSum(const llvm::SCEV &Sum);
  std::optional<Line> followProduct(const llvm::SCEV &Product);
  std::optional<Line> followClamp(const llvm::SCEVMinMaxExpr &Clamp);
  std::optional<Line> followQuotient(const llvm::SCEV *Dividend, llvm::Instruction::BinaryOps How,
                                     uint64_t Operand);
  llvm::Value *narrowed(llvm::Value *Wide, llvm::Type *Narrow, bool Signed);
  llvm::Value *magnitude(llvm::Value *Number);

  const llvm::Loop &Along;
  Taps *Deeper;
  const Strands &Parts;
  llvm::ScalarEvolution &Evolution;
  llvm::SCEVExpander &Expander;
  llvm::IRBuilder<> Builder;
  /// Both count.
  llvm::Value *From;
  llvm::Value *To;
  llvm::Value *const Final;
  llvm::Value *NoneWraps;
};

} // namespace specc

#endif
