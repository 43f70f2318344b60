#include "Analysis/Path.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace specc {
namespace {

std::optional<int64_t> smallConstant(const Value *Node) {
  const auto *Number = dyn_cast<ConstantInt>(Node);
  if (!Number || Number->getValue().getSignificantBits() > 30)
    return std::nullopt;
  return Number->getSExtValue();
}

} // namespace

bool Path::isTrueValue(const Term &Subject, Type *Of, bool Signed) const {
  // Addresses are far below 2 to the 63rd.
  if (Subject.Exact && (Signed || Of->isPointerTy()))
    return true;
  unsigned Bits = Of->isPointerTy() ? 64 : Of->getIntegerBitWidth();
  int64_t Limit = int64_t(1) << (std::min(Bits, 62U) - 1);
  return proves(Subject.Value + (Signed ? Limit : 0)) &&
         (Subject.Exact || proves(Linear(Limit - 1) - Subject.Value));
}

Term Path::termOf(Value *Node) {
  if (std::optional<int64_t> Number = smallConstant(Node))
    return {*Number};
  if (auto Known = Terms.find(Node); Known != Terms.end())
    return Known->second;
  std::optional<Term> Derived;
  if (auto *Step = dyn_cast<Operator>(Node); Step && Node->getType()->isIntOrPtrTy())
    Derived = derive(*Step);
  if (!Derived || !Derived->Value.isModest())
    Derived = Term{fresh(), true, Node};
  return Terms[Node] = *Derived;
}

std::optional<Term> Path::divide(Value *Dividend, int64_t Divisor, bool Signed, bool Exactly) {
  Term Whole = termOf(Dividend);
  if (Divisor <= 0 || !isTrueValue(Whole, Dividend->getType(), Signed))
    return std::nullopt;
  Linear Quotient = fresh();
  Linear Remainder = Whole.Value - Quotient * Divisor;
  int64_t Slack = Exactly ? 0 : Divisor - 1;
  assume(Remainder + (proves(Whole.Value) ? 0 : Slack));
  assume(Linear(Slack) - Remainder);
  return Term{Quotient};
}

std::optional<Term> Path::address(GEPOperator &Step) {
  const auto *Placed = dyn_cast<Instruction>(&Step);
  const auto *Global = dyn_cast<GlobalValue>(Step.getPointerOperand());
  MapVector<Value *, APInt> Indices;
  APInt Constant(64, 0);
  if ((!Placed && !Global) ||
      !Step.collectOffset(Placed ? Placed->getDataLayout() : Global->getDataLayout(), 64, Indices,
                          Constant) ||
      Constant.getSignificantBits() > 30)
    return std::nullopt;
  Term Sum = termOf(Step.getPointerOperand());
  Sum.Value = Sum.Value + Constant.getSExtValue();
  for (auto &[Index, Scale] : Indices) {
    Term Count = termOf(Index);
    if (Scale.getSignificantBits() > 30 || !Sum.Value.isModest() ||
        (!Index->getType()->isIntegerTy(64) && !isTrueValue(Count, Index->getType(), true)))
      return std::nullopt;
    Sum.Value = Sum.Value + Count.Value * Scale.getSExtValue();
    Sum.Exact &= Count.Exact;
  }
  Sum.Exact &= Step.isInBounds();
  return Sum;
}

std::optional<Term> Path::derive(Operator &Step) {
  if (auto *Address = dyn_cast<GEPOperator>(&Step))
    return address(*Address);
  unsigned Code = Step.getOpcode();
  if (!Instruction::isBinaryOp(Code) && !Instruction::isCast(Code))
    return std::nullopt;
  Value *First = Step.getOperand(0);
  if (!First->getType()->isIntOrPtrTy() || First->getType()->isIntegerTy(1))
    return std::nullopt;
  Term Left = termOf(First);
  if (Code == Instruction::Trunc || Code == Instruction::PtrToInt)
    return Term{Left.Value,
                Left.Exact && Step.getType()->isIntegerTy(64) && Code != Instruction::Trunc};
  if (Code == Instruction::SExt || Code == Instruction::ZExt)
    return isTrueValue(Left, First->getType(), Code == Instruction::SExt)
               ? std::optional(Term{Left.Value})
               : std::nullopt;
  if (Instruction::isCast(Code))
    return std::nullopt;

  Term Right = termOf(Step.getOperand(1));
  std::optional<int64_t> Number = smallConstant(Step.getOperand(1));
  bool Shifts = Instruction::isShift(Code);
  if (Shifts && Number)
    Number = *Number >= 0 && *Number < 30 ? std::optional(int64_t(1) << *Number) : std::nullopt;
  auto *Wrapping = dyn_cast<OverflowingBinaryOperator>(&Step);
  // The difference of two addresses cannot overflow either.
  bool Exact = Left.Exact && Right.Exact &&
               ((Wrapping && Wrapping->hasNoSignedWrap()) ||
                match(&Step, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()))));
  if (Code == Instruction::Add || Code == Instruction::Sub)
    return Term{Left.Value + Right.Value * (Code == Instruction::Add ? 1 : -1), Exact};
  if (std::optional<int64_t> Factor = smallConstant(First); Factor && Code == Instruction::Mul)
    return Term{Right.Value * *Factor, Exact};
  if (!Number)
    return std::nullopt;
  if (Code == Instruction::Mul || Code == Instruction::Shl)
    return Term{Left.Value * *Number, Exact};
  if (Shifts || Code == Instruction::SDiv || Code == Instruction::UDiv)
    return divide(First, *Number, Code == Instruction::SDiv || Code == Instruction::AShr,
                  cast<PossiblyExactOperator>(Step).isExact());
  return std::nullopt;
}

void Path::compare(CmpInst::Predicate Order, Value *Left, Value *Right) {
  if (ICmpInst::isGT(Order) || ICmpInst::isGE(Order))
    return compare(CmpInst::getSwappedPredicate(Order), Right, Left);
  Term Low = termOf(Left);
  Term High = termOf(Right);
  bool Signed = !CmpInst::isUnsigned(Order);
  if (!isTrueValue(Low, Left->getType(), Signed) || !isTrueValue(High, Left->getType(), Signed))
    return;
  Linear Gap = High.Value - Low.Value;
  if (Order != CmpInst::ICMP_NE)
    assume(Gap - (ICmpInst::isLT(Order) ? 1 : 0));
  else if (proves(Gap))
    assume(Gap - 1);
  if (Order == CmpInst::ICMP_EQ)
    assume(Gap * -1);
  else if (Order == CmpInst::ICMP_NE && proves(Gap * -1))
    assume(Gap * -1 - 1);
}

void Path::assume(Value *Condition, bool Holds) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  if (auto Known = Terms.find(Condition); Known != Terms.end() && isa<PHINode>(Condition)) {
    // The walker binds a truth value to the one that it came from.
    if (Known->second.Base && Known->second.Base != Condition)
      assume(Known->second.Base, Holds);
  } else if (auto *Fixed = dyn_cast<ConstantInt>(Condition)) {
    assume(Fixed->isOne() == Holds ? 0 : -1);
  } else if (auto *Test = dyn_cast<ICmpInst>(Condition)) {
    compare(Holds ? Test->getPredicate() : Test->getInversePredicate(), Test->getOperand(0),
            Test->getOperand(1));
  } else if (match(Condition, m_Not(m_Value(Left)))) {
    assume(Left, !Holds);
  } else if (Holds ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                   : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))) {
    assume(Left, Holds);
    assume(Right, Holds);
  }
}

} // namespace specc
