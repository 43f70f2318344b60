// A line is computed in 64 bits, and equals its term in that term's own bits. Where the rest of the
// bits matter, both ends are required to fit. All between then do too.
#include "Plan/Proofs/Lines.h"

#include "IR/Exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace specc {
namespace {

constexpr int64_t WidestSpread = 1 << 16;
/// Sums and differences of such numbers do not overflow.
constexpr int64_t Moderate = int64_t(1) << 60;

bool isZero(const Value *Number) {
  return isa<Constant>(Number) && cast<Constant>(Number)->isNullValue();
}

using Outcomes = SmallVector<std::pair<Value *, bool>>;

/// Of the branches on every way to the block. The optimizer may test one condition on several.
const Outcomes &outcomesBefore(BasicBlock *Part, const DominatorTree &Dominators,
                               std::map<BasicBlock *, Outcomes> &Known) {
  auto [Entry, IsNew] = Known.try_emplace(Part);
  Outcomes &Common = Entry->second;
  if (!IsNew)
    return Common;
  for (bool IsFirst = true; BasicBlock * From : predecessors(Part)) {
    if (Dominators.dominates(Part, From))
      continue;
    Outcomes Own = outcomesBefore(From, Dominators, Known);
    if (auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
        Branch && !From->getUniqueSuccessor())
      Own.emplace_back(Branch->getCondition(), Branch->getSuccessor(0) == Part);
    if (std::exchange(IsFirst, false))
      Common = Own;
    erase_if(Common, [&](const auto &Each) { return !is_contained(Own, Each); });
  }
  return Common;
}

} // namespace

LineBuilder::LineBuilder(const Loop &Along, Taps *Deeper, Value *Positions, const Strands &Parts,
                         ScalarEvolution &Evolution, SCEVExpander &Expander)
    : Along(Along), Deeper(Deeper), Parts(Parts), Evolution(Evolution), Expander(Expander),
      Builder(Along.getLoopPreheader()->getTerminator()), From(Builder.getInt64(0)),
      To(Builder.CreateSub(Positions, Builder.getInt64(1))), Final(To),
      NoneWraps(Builder.getTrue()) {}

Value *LineBuilder::positions() {
  return Builder.CreateAdd(Builder.CreateSub(To, From), Builder.getInt64(1));
}

void LineBuilder::commit() {
  if (NoneWraps != Builder.getTrue())
    require(Builder, Builder.CreateOr(NoneWraps, Builder.CreateICmpSGT(From, To)),
            "wraps a subscript");
}

Value *LineBuilder::fixed(const SCEV *Term) {
  Instruction *At = &*Builder.GetInsertPoint();
  if (!Evolution.isLoopInvariant(Term, &Along) || !Expander.isSafeToExpandAt(Term, At) ||
      Evolution.getTypeSizeInBits(Term->getType()) > 64 || !Parts.isKnownAhead(Term))
    return nullptr;
  // It may be computed where the program would not have.
  Value *Known = Builder.CreateFreeze(Expander.expandCodeFor(Term, nullptr, At));
  if (const auto *Number = dyn_cast<SCEVConstant>(Term))
    Known = Number->getValue();
  return Known->getType()->isPointerTy() ? Builder.CreatePtrToInt(Known, Builder.getInt64Ty())
                                         : Builder.CreateSExt(Known, Builder.getInt64Ty());
}

Value *LineBuilder::narrowed(Value *Wide, Type *Narrow, bool Signed) {
  return Builder.CreateIntCast(Builder.CreateTrunc(Wide, Narrow), Wide->getType(), Signed);
}

Value *LineBuilder::magnitude(Value *Number) {
  return Builder.CreateBinaryIntrinsic(Intrinsic::abs, Number, Builder.getFalse());
}

// ---- Conditions -------------------------------------------------------------

void LineBuilder::keepPositionsOf(BasicBlock *Part, const DominatorTree &Dominators) {
  std::map<BasicBlock *, Outcomes> Known{{Along.getHeader(), {}}};
  for (auto [Condition, Truth] : outcomesBefore(Part, Dominators, Known))
    keepWhere(Condition, Truth);
}

const SCEV *LineBuilder::termOf(Value *Node) {
  return Deeper ? Deeper->atOneTap(Evolution.getSCEV(Node)) : Evolution.getSCEV(Node);
}

void LineBuilder::keepIf(Value *Holds) {
  To = Builder.CreateSelect(Holds, To, Builder.getInt64(-1));
}

void LineBuilder::keepWhere(Value *Condition, bool Truth) {
  using namespace PatternMatch;
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (Value *Known = fixed(Evolution.getSCEV(Condition))) {
    keepIf(Truth ? Builder.CreateIsNotNull(Known) : Builder.CreateIsNull(Known));
  } else if (Truth ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                   : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    keepWhere(Left, Truth);
    keepWhere(Right, Truth);
  } else if (match(Condition, m_Not(m_Value(Left)))) {
    keepWhere(Left, !Truth);
  } else if (auto *Test = dyn_cast<ICmpInst>(Condition);
             Test && Test->getOperand(0)->getType()->isIntegerTy()) {
    CmpInst::Predicate Relation = Truth ? Test->getPredicate() : Test->getInversePredicate();
    const SCEV *One = termOf(Test->getOperand(0));
    const SCEV *Other = termOf(Test->getOperand(1));
    Left = fixed(One);
    Right = fixed(Other);
    if (Left && Right)
      keepIf(Builder.CreateICmp(Relation, Left, Right));
    else if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(One))
      keepWhere(Relation, *Moving, Other);
    else if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Other))
      keepWhere(CmpInst::getSwappedPredicate(Relation), *Moving, One);
  }
}

void LineBuilder::keepWhere(CmpInst::Predicate Relation, const SCEVAddRecExpr &Moving,
                            const SCEV *Bound) {
  const SCEV *Step = Moving.getStepRecurrence(Evolution);
  if (Moving.getLoop() != &Along || (!Step->isOne() && !Step->isAllOnesValue()))
    return;
  Value *Start = fixed(Moving.getStart());
  Value *Limit = fixed(Bound);
  if (!Start || !Limit)
    return;
  bool Rises = Step->isOne();
  Value *End = Rises ? Builder.CreateAdd(Start, Final) : Builder.CreateSub(Start, Final);
  // The comparison must mean for these numbers what it does for whole ones.
  Value *Holds = Builder.CreateICmpEQ(narrowed(End, Moving.getType(), true), End);
  for (Value *Each : {Start, End, Limit}) {
    bool MayBeNegative = !CmpInst::isUnsigned(Relation) ||
                         (Each != Limit && (ICmpInst::isLT(Relation) || ICmpInst::isLE(Relation)));
    Holds = Builder.CreateAnd(
        {Holds, Builder.CreateICmpSLT(Each, Builder.getInt64(Moderate)),
         Builder.CreateICmpSGE(Each, Builder.getInt64(MayBeNegative ? -Moderate : 0))});
  }
  auto PositionOf = [&](Value *Number, int64_t Added = 0) {
    Number = Builder.CreateAdd(Number, Builder.getInt64(Added));
    return Rises ? Builder.CreateSub(Number, Start) : Builder.CreateSub(Start, Number);
  };
  auto Cut = [&](bool IsLeast, Value *Position) {
    Value *&Edge = IsLeast == Rises ? From : To;
    Edge = Builder.CreateSelect(
        Holds,
        Builder.CreateBinaryIntrinsic(&Edge == &From ? Intrinsic::smax : Intrinsic::smin, Edge,
                                      Position),
        Edge);
  };

  if (Relation == CmpInst::ICMP_NE) {
    for (auto [Edge, Inward] : {std::pair(&From, 1), std::pair(&To, -1)})
      *Edge = Builder.CreateSelect(
          Builder.CreateAnd(Holds, Builder.CreateICmpEQ(*Edge, PositionOf(Limit))),
          Builder.CreateAdd(*Edge, Builder.getInt64(Inward)), *Edge);
    return;
  }
  int64_t Strict = CmpInst::isStrictPredicate(Relation) ? 1 : 0;
  if (!ICmpInst::isLT(Relation) && !ICmpInst::isLE(Relation))
    Cut(true, PositionOf(Limit, Strict));
  if (!ICmpInst::isGT(Relation) && !ICmpInst::isGE(Relation))
    Cut(false, PositionOf(Limit, -Strict));
  if (CmpInst::isUnsigned(Relation))
    Cut(true, PositionOf(Builder.getInt64(0)));
}

// ---- Values -----------------------------------------------------------------

std::optional<Line> LineBuilder::follow(const SCEV *Term) {
  if (Value *Known = fixed(Term))
    return Line{Known, Known, Builder.getInt64(0)};
  if (Evolution.getTypeSizeInBits(Term->getType()) > 64)
    return std::nullopt;
  Value *Before = NoneWraps;
  if (std::optional<Line> Found = followMoving(Term))
    return Found;
  NoneWraps = Before;
  ConstantRange Range = Evolution.getSignedRange(Term);
  APInt Width = Range.getSignedMax() - Range.getSignedMin();
  if (Term->getType()->isPointerTy() || Width.ugt(WidestSpread))
    return std::nullopt;
  Value *Least = Builder.getInt64(Range.getSignedMin().getSExtValue());
  return Line{Least, Least, Builder.getInt64(0), int64_t(Width.getZExtValue())};
}

std::optional<Line> LineBuilder::followMoving(const SCEV *Term) {
  if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Term)) {
    Value *Start = Moving->getLoop() == &Along ? fixed(Moving->getStart()) : nullptr;
    Value *Step = Start ? fixed(Moving->getStepRecurrence(Evolution)) : nullptr;
    if (!Step)
      return std::nullopt;
    return Line{Builder.CreateAdd(Start, Builder.CreateMul(Step, From)),
                Builder.CreateAdd(Start, Builder.CreateMul(Step, To)), Builder.getInt64(0)};
  }
  if (isa<SCEVAddExpr>(Term))
    return followSum(*Term);
  if (isa<SCEVMulExpr>(Term))
    return followProduct(*Term);
  if (const auto *Clamp = dyn_cast<SCEVMinMaxExpr>(Term))
    return followClamp(*Clamp);
  if (isa<SCEVPtrToIntExpr, SCEVTruncateExpr>(Term))
    return follow(Term->operands().front());
  if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Term))
    return followExactly(Term->operands().front(), isa<SCEVSignExtendExpr>(Term));
  if (const auto *Quotient = dyn_cast<SCEVUDivExpr>(Term)) {
    const auto *Divisor = dyn_cast<SCEVConstant>(Quotient->getRHS());
    return Divisor && Divisor->getAPInt().isStrictlyPositive()
               ? followQuotient(Quotient->getLHS(), Instruction::UDiv,
                                Divisor->getAPInt().getZExtValue())
               : std::nullopt;
  }
  auto *Step = isa<SCEVUnknown>(Term)
                   ? dyn_cast<BinaryOperator>(cast<SCEVUnknown>(Term)->getValue())
                   : nullptr;
  const auto *Operand = Step ? dyn_cast<ConstantInt>(Step->getOperand(1)) : nullptr;
  if (!Operand || !Operand->getValue().isStrictlyPositive() ||
      (Step->getOpcode() != Instruction::SDiv && Step->getOpcode() != Instruction::AShr))
    return std::nullopt;
  return followQuotient(Evolution.getSCEV(Step->getOperand(0)), Step->getOpcode(),
                        Operand->getZExtValue());
}

/// Narrower values are meant to wrap.
std::optional<Line> LineBuilder::followExactly(const SCEV *Term, bool Signed) {
  Type *Own = Term->getType();
  std::optional<Line> Found =
      Own->isIntegerTy() && Own->getIntegerBitWidth() >= 24 ? follow(Term) : std::nullopt;
  if (!Found)
    return std::nullopt;
  Value *Shift = Builder.CreateSub(narrowed(Found->First, Own, Signed), Found->First);
  for (Value **End : {&Found->First, &Found->Last}) {
    *End = Builder.CreateAdd(*End, Shift);
    for (Value *Each : {*End, Builder.CreateAdd(*End, Builder.getInt64(Found->Spread))})
      NoneWraps = Builder.CreateAnd(
          {NoneWraps, Builder.CreateICmpEQ(narrowed(Each, Own, Signed), Each),
           Builder.CreateICmpSLT(Each, Builder.getInt64(Moderate)),
           Builder.CreateICmpSGE(Each, Builder.getInt64(Signed ? -Moderate : 0))});
  }
  return Found;
}

std::optional<Line> LineBuilder::followSum(const SCEV &Sum) {
  Line Total{Builder.getInt64(0), Builder.getInt64(0), Builder.getInt64(0)};
  unsigned Moving = 0;
  for (const SCEV *Term : Sum.operands()) {
    std::optional<Line> Each = follow(Term);
    if (!Each)
      return std::nullopt;
    Moving += Each->First != Each->Last ? 1 : 0;
    Total = {Builder.CreateAdd(Total.First, Each->First), Builder.CreateAdd(Total.Last, Each->Last),
             Builder.CreateAdd(Total.Slack, Each->Slack), Total.Spread + Each->Spread};
  }
  if (Moving == 0)
    Total.Last = Total.First;
  // Two that round may not move one way together.
  return Moving > 1 && !isZero(Total.Slack) ? std::nullopt : std::optional(Total);
}

std::optional<Line> LineBuilder::followProduct(const SCEV &Product) {
  Value *Factor = Builder.getInt64(1);
  std::optional<Line> Found;
  for (const SCEV *Term : Product.operands())
    if (Value *Known = fixed(Term))
      Factor = Builder.CreateMul(Factor, Known);
    else if (std::exchange(Found, follow(Term)) || !Found)
      return std::nullopt;
  if (!Found)
    return std::nullopt;
  if (Found->Spread != 0) {
    const auto *Number = dyn_cast<ConstantInt>(Factor);
    if (!Number || Number->getValue().abs().ugt(WidestSpread / Found->Spread))
      return std::nullopt;
    if (Number->isNegative())
      for (Value **End : {&Found->First, &Found->Last})
        *End = Builder.CreateAdd(*End, Builder.getInt64(Found->Spread));
    Found->Spread *= std::abs(Number->getSExtValue());
  }
  Value *First = Builder.CreateMul(Found->First, Factor);
  return Line{First, Found->First == Found->Last ? First : Builder.CreateMul(Found->Last, Factor),
              isZero(Found->Slack) ? Found->Slack
                                   : Builder.CreateMul(Found->Slack, magnitude(Factor)),
              Found->Spread};
}

std::optional<Line> LineBuilder::followClamp(const SCEVMinMaxExpr &Clamp) {
  bool Signed = isa<SCEVSMinExpr, SCEVSMaxExpr>(Clamp);
  std::optional<Line> Found;
  SmallVector<Value *> Limits;
  for (const SCEV *Term : Clamp.operands())
    if (Value *Known = Term->getType()->isIntegerTy() ? fixed(Term) : nullptr)
      Limits.push_back(narrowed(Known, Term->getType(), Signed));
    else if (std::exchange(Found, followExactly(Term, Signed)) || !Found || Found->Spread != 0)
      return std::nullopt;
  if (!Found)
    return std::nullopt;
  Intrinsic::ID How = isa<SCEVSMinExpr, SCEVUMinExpr>(Clamp)
                          ? (Signed ? Intrinsic::smin : Intrinsic::umin)
                          : (Signed ? Intrinsic::smax : Intrinsic::umax);
  for (Value *Limit : Limits)
    for (Value **End : {&Found->First, &Found->Last}) {
      Value *Held = Builder.CreateBinaryIntrinsic(How, *End, Limit);
      Found->Slack = Builder.CreateAdd(Found->Slack, magnitude(Builder.CreateSub(Held, *End)));
      *End = Held;
    }
  return Found;
}

/// Rounding moves each end, and each value between, by less than one.
std::optional<Line> LineBuilder::followQuotient(const SCEV *Dividend, Instruction::BinaryOps How,
                                                uint64_t Operand) {
  std::optional<Line> Found = followExactly(Dividend, How != Instruction::UDiv);
  if (!Found || Found->Spread != 0)
    return std::nullopt;
  auto Divided = [&](Value *Number) {
    return Builder.CreateBinOp(How, Number, Builder.getInt64(Operand));
  };
  return Line{
      Divided(Found->First), Divided(Found->Last),
      Builder.CreateAdd(Divided(Found->Slack), Builder.getInt64(isZero(Found->Slack) ? 2 : 3))};
}

} // namespace specc
