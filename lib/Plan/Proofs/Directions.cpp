#include "Plan/Proofs/Directions.h"

#include "IR/Exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace specc {
namespace {

/// Fewer steps of 1 cannot take a 32-bit counter all the way round.
constexpr uint64_t MostRepeats = 1 << 30;

/// The loop goes round again while `Moving Relation Limit` holds.
struct Comparison {
  CmpInst::Predicate Relation;
  const SCEVAddRecExpr *Moving;
  const SCEV *Limit;
};

bool collectBounds(Value *Condition, bool Truth, const Loop &Subject, ScalarEvolution &Evolution,
                   SmallVectorImpl<Comparison> &Bounds) {
  using namespace PatternMatch;
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (Truth ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
            : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right))))
    return collectBounds(Left, Truth, Subject, Evolution, Bounds) &&
           collectBounds(Right, Truth, Subject, Evolution, Bounds);
  auto *Test = dyn_cast<ICmpInst>(Condition);
  Type *Own = Test ? Test->getOperand(0)->getType() : nullptr;
  if (!Own || (!Own->isIntegerTy(32) && !Own->isIntegerTy(64)))
    return false;
  CmpInst::Predicate Relation = Truth ? Test->getPredicate() : Test->getInversePredicate();
  const SCEV *One = Evolution.getSCEV(Test->getOperand(0));
  const SCEV *Other = Evolution.getSCEV(Test->getOperand(1));
  if (Evolution.isLoopInvariant(One, &Subject)) {
    std::swap(One, Other);
    Relation = CmpInst::getSwappedPredicate(Relation);
  }
  const auto *Moving = dyn_cast<SCEVAddRecExpr>(One);
  Bounds.push_back({Relation, Moving, Other});
  return Moving && Moving->getLoop() == &Subject && Moving->isAffine() &&
         Relation != CmpInst::ICMP_EQ && Evolution.isLoopInvariant(Other, &Subject);
}

/// The values for which a comparison holds form one arc of the circle of numbers. So from a value
/// on it, steps of 1 leave it just past the end that lies ahead.
Value *repeatsWithin(const Comparison &Each, Value *Start, Value *Rises, Value *Limit,
                     IRBuilder<> &Builder) {
  unsigned Width = Start->getType()->getIntegerBitWidth();
  bool Signed = CmpInst::isSigned(Each.Relation);
  Value *One = Builder.getIntN(Width, 1);
  Value *Above = Limit;
  Value *Below = Limit;
  if (ICmpInst::isLT(Each.Relation) || ICmpInst::isLE(Each.Relation)) {
    Above = ICmpInst::isLE(Each.Relation) ? Builder.CreateAdd(Limit, One) : Limit;
    Below = Builder.getInt(Signed ? APInt::getSignedMaxValue(Width) : APInt::getMaxValue(Width));
  } else if (Each.Relation != CmpInst::ICMP_NE) {
    Above = Builder.getInt(Signed ? APInt::getSignedMinValue(Width) : APInt::getZero(Width));
    Below = ICmpInst::isGE(Each.Relation) ? Builder.CreateSub(Limit, One) : Limit;
  }
  Value *Outside = Builder.CreateSelect(Rises, Above, Below);
  Value *Distance =
      Builder.CreateSelect(Rises, Builder.CreateSub(Above, Start), Builder.CreateSub(Start, Below));
  // The arc may be the whole circle.
  Value *Count = Builder.CreateSelect(Builder.CreateICmp(Each.Relation, Outside, Limit),
                                      Builder.getInt64(MostRepeats),
                                      Builder.CreateZExt(Distance, Builder.getInt64Ty()));
  return Builder.CreateSelect(Builder.CreateICmp(Each.Relation, Start, Limit), Count,
                              Builder.getInt64(0));
}

bool count(const Loop &Subject, ScalarEvolution &Evolution) {
  BasicBlock *Latch = Subject.getLoopLatch();
  auto *Branch = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  SmallVector<Comparison, 2> Bounds;
  if (!Branch || Subject.getExitingBlock() != Latch || !Subject.getLoopPreheader() ||
      Evolution.hasLoopInvariantBackedgeTakenCount(&Subject))
    return false;
  bool GoesOnIfTrue = Branch->getSuccessor(0) == Subject.getHeader();
  Instruction *Before = Subject.getLoopPreheader()->getTerminator();
  SCEVExpander Expander(Evolution, Latch->getDataLayout(), "specc");
  if (!collectBounds(Branch->getCondition(), GoesOnIfTrue, Subject, Evolution, Bounds) ||
      any_of(Bounds, [&](const Comparison &Each) {
        const SCEV *Step = Each.Moving->getStepRecurrence(Evolution);
        return isa<SCEVConstant>(Step) ||
               !all_of(ArrayRef({Each.Moving->getStart(), Step, Each.Limit}),
                       [&](const SCEV *Term) { return Expander.isSafeToExpandAt(Term, Before); });
      }))
    return false;

  IRBuilder<> Builder(Before);
  auto Expand = [&](const SCEV *Term) {
    return Builder.CreateFreeze(Expander.expandCodeFor(Term, nullptr, Before));
  };
  Value *Repeats = Builder.getInt64(MostRepeats);
  Value *AreUnits = Builder.getTrue();
  for (const Comparison &Each : Bounds) {
    Value *Step = Expand(Each.Moving->getStepRecurrence(Evolution));
    Value *Rises = Builder.CreateICmpEQ(Step, ConstantInt::get(Step->getType(), 1));
    Value *Falls = Builder.CreateICmpEQ(Step, Constant::getAllOnesValue(Step->getType()));
    AreUnits = Builder.CreateAnd(AreUnits, Builder.CreateOr(Rises, Falls));
    Value *Start = Expand(Each.Moving->getStart());
    Repeats = Builder.CreateBinaryIntrinsic(
        Intrinsic::umin, Repeats, repeatsWithin(Each, Start, Rises, Expand(Each.Limit), Builder));
  }
  require(
      Builder,
      Builder.CreateAnd(AreUnits, Builder.CreateICmpULT(Repeats, Builder.getInt64(MostRepeats))),
      "takes longer steps than 1");

  Builder.SetInsertPoint(Subject.getHeader(), Subject.getHeader()->begin());
  PHINode *Done = Builder.CreatePHI(Builder.getInt64Ty(), 2, "done");
  Builder.SetInsertPoint(Branch);
  Done->addIncoming(Builder.getInt64(0), Subject.getLoopPreheader());
  Done->addIncoming(Builder.CreateNUWAdd(Done, Builder.getInt64(1)), Latch);
  Branch->setCondition(
      Builder.CreateICmp(GoesOnIfTrue ? CmpInst::ICMP_NE : CmpInst::ICMP_EQ, Done, Repeats));
  return true;
}

} // namespace

void countDirectedLoops(Function &Code, FunctionEditor &Tools) {
  bool Changed = false;
  for (const Loop *Each : Tools.get<LoopAnalysis>(Code))
    Changed |= count(*Each, Tools.get<ScalarEvolutionAnalysis>(Code));
  if (Changed)
    Tools.normalize(Code);
}

} // namespace specc
