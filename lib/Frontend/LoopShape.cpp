#include "Frontend/LoopShape.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

using namespace clang;

namespace specc {
namespace {

/// A loop that moves a variable by a constant towards a bound.
struct Counter {
  const VarDecl *Variable = nullptr;
  long Step = 0;
  const Expr *Moving = nullptr;
  const Expr *Bound = nullptr;
  /// With `Moving` on the left.
  BinaryOperatorKind Order = BO_NE;

  /// It ends only when it has wrapped around.
  bool movesAway() const {
    return Order != BO_NE && (Step < 0) == (Order == BO_LT || Order == BO_LE);
  }
};

std::optional<long> constantOf(const Expr *Node, const ASTContext &Context) {
  Expr::EvalResult Result;
  if (!Node || !Node->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

/// What the last clause adds to the variable, or 0.
long stepOf(const VarDecl *Variable, const Expr *Increment, const ASTContext &Context) {
  constexpr long LargestStep = 1L << 30;
  long Step = 0;
  walk(Increment, [&](const Stmt *Node) {
    if (const auto *Unary = dyn_cast<UnaryOperator>(Node);
        Unary && Unary->isIncrementDecrementOp() && variableIn(Unary->getSubExpr()) == Variable)
      Step = Unary->isIncrementOp() ? 1 : -1;
    const auto *Update = dyn_cast<CompoundAssignOperator>(Node);
    if (Update && variableIn(Update->getLHS()) == Variable) {
      long Amount = constantOf(Update->getRHS(), Context).value_or(0);
      if (Amount > 0 && Amount < LargestStep)
        Step = Update->getOpcode() == BO_AddAssign   ? Amount
               : Update->getOpcode() == BO_SubAssign ? -Amount
                                                     : 0;
    }
    return true;
  });
  return Step;
}

std::optional<Counter> findCounter(const LoopParts &Loop, const ASTContext &Context) {
  if (!Loop.Condition || !Loop.Increment)
    return std::nullopt;
  const auto *Test = dyn_cast<BinaryOperator>(Loop.Condition->IgnoreParenImpCasts());
  while (Test && Test->getOpcode() == BO_LAnd)
    Test = dyn_cast<BinaryOperator>(Test->getLHS()->IgnoreParenImpCasts());
  if (!Test || !(Test->isRelationalOp() || Test->getOpcode() == BO_NE))
    return std::nullopt;
  QualType Compared = Test->getLHS()->getType();
  if (!Compared->isIntegerType() && !Compared->isPointerType())
    return std::nullopt;

  for (auto [Moving, Bound] :
       {std::pair(Test->getLHS(), Test->getRHS()), std::pair(Test->getRHS(), Test->getLHS())}) {
    const auto *Sum = dyn_cast<BinaryOperator>(Moving->IgnoreParenImpCasts());
    const VarDecl *Variable = variableIn(Sum && Sum->isAdditiveOp() ? Sum->getLHS() : Moving);
    long Step = Variable ? stepOf(Variable, Loop.Increment, Context) : 0;
    if (Step == 0)
      continue;
    BinaryOperatorKind Order = Moving == Test->getLHS()
                                   ? Test->getOpcode()
                                   : BinaryOperator::reverseComparisonOp(Test->getOpcode());
    return Counter{Variable, Step, Moving, Bound, Order};
  }
  return std::nullopt;
}

bool canEvaluateTwice(const Syntax &Source, const Expr *Node) {
  bool HasCall = false;
  walk(Node, [&](const Stmt *Part) { return !(HasCall |= isa<CallExpr, StmtExpr>(Part)); });
  return !HasCall && !Node->HasSideEffects(Source.context()) &&
         !Source.text(Source.spanOf(Node)).contains('#');
}

const Expr *startOf(const VarDecl *Variable, const Stmt *Init) {
  const Expr *Start = nullptr;
  walk(Init, [&](const Stmt *Node) {
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node);
        Declaration && llvm::is_contained(Declaration->decls(), Variable))
      Start = Variable->getInit();
    if (const auto *Binary = dyn_cast<BinaryOperator>(Node);
        Binary && Binary->getOpcode() == BO_Assign && variableIn(Binary->getLHS()) == Variable)
      Start = Binary->getRHS();
    return true;
  });
  return Start;
}

using Interval = CounterRanges::mapped_type;

std::optional<Interval> intervalOf(const Expr *Node, const ASTContext &Context,
                                   const CounterRanges &Outer) {
  if (std::optional<long> Value = constantOf(Node, Context); Value || !Node)
    return Value ? std::optional(Interval(*Value, *Value)) : std::nullopt;
  if (auto Known = Outer.find(variableIn(Node)); Known != Outer.end())
    return Known->second;
  const auto *Sum = dyn_cast<BinaryOperator>(Node->IgnoreParenImpCasts());
  if (!Sum || !Sum->isAdditiveOp())
    return std::nullopt;
  std::optional<Interval> Left = intervalOf(Sum->getLHS(), Context, Outer);
  std::optional<Interval> Right = intervalOf(Sum->getRHS(), Context, Outer);
  if (!Left || !Right)
    return std::nullopt;
  return Sum->getOpcode() == BO_Add
             ? Interval(Left->first + Right->first, Left->second + Right->second)
             : Interval(Left->first - Right->second, Left->second - Right->first);
}

/// Such as `fabs` and `__builtin_expect`, which leave no call behind.
bool isTrivial(const CallExpr *Call) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  return Callee && Callee->getBuiltinID() != 0 && Callee->hasAttr<ConstAttr>();
}

} // namespace

std::optional<TripCount> findTripCount(const Syntax &Source, const LoopParts &Loop) {
  std::optional<Counter> Found = findCounter(Loop, Source.context());
  if (!Found || !canEvaluateTwice(Source, Found->Moving) || !canEvaluateTwice(Source, Found->Bound))
    return std::nullopt;
  if (Found->movesAway() && Found->Step < 0 && Found->Moving->getType()->isIntegerType())
    return TripCount{{}, Source.spanOf(Found->Moving), -Found->Step, -Found->Step};
  if (Found->movesAway())
    return std::nullopt;
  TripCount Trips{Source.spanOf(Found->Moving), Source.spanOf(Found->Bound), 0,
                  std::abs(Found->Step)};
  if (Found->Step < 0)
    std::swap(Trips.Low, Trips.High);
  if (QualType Item = Found->Variable->getType()->getPointeeType(); !Item.isNull()) {
    if (Item->isIncompleteType() || !Item->isConstantSizeType())
      return std::nullopt;
    Trips.Step *= std::max<long>(1, Source.context().getTypeSizeInChars(Item).getQuantity());
  }
  Trips.Slack = Found->Order == BO_LE || Found->Order == BO_GE ? Trips.Step : Trips.Step - 1;
  if (QualType Type = Found->Variable->getType();
      Found->Order == BO_NE && Type->isUnsignedIntegerType())
    Trips.Bits = std::min(Trips.Bits, Source.context().getIntWidth(Type));
  return Trips;
}

CounterRanges withCounterOf(const Syntax &Source, const LoopParts &Loop, CounterRanges Outer) {
  std::optional<Counter> Found = findCounter(Loop, Source.context());
  if (!Found)
    return Outer;
  std::optional<Interval> Start =
      intervalOf(startOf(Found->Variable, Loop.Init), Source.context(), Outer);
  std::optional<Interval> Bound = intervalOf(Found->Bound, Source.context(), Outer);
  if (Found->movesAway())
    Bound = Found->Step < 0 ? std::optional(Interval(0, 0)) : std::nullopt;
  else if (Found->Order == BO_NE && Start && Bound && (Found->Step < 0) != (Bound < Start))
    Bound = std::nullopt;
  Outer.erase(Found->Variable);
  if (Start && Bound)
    Outer[Found->Variable] = {std::min(Start->first, Bound->first),
                              std::max(Start->second, Bound->second)};
  return Outer;
}

std::optional<double> fixedWorkPerIteration(const Syntax &Source, const LoopParts &Loop,
                                            const CounterRanges &Outer) {
  CounterRanges Inside = withCounterOf(Source, Loop, Outer);
  double Work = 1;
  bool Fixed = true;
  for (const Stmt *Part :
       std::initializer_list<const Stmt *>{Loop.Condition, Loop.Increment, Loop.Body})
    walk(Part, [&](const Stmt *Node) {
      if (const auto *Call = dyn_cast<CallExpr>(Node))
        Fixed &= isTrivial(Call);
      std::optional<LoopParts> Inner = LoopParts::of(Node, Source.context());
      if (Inner && Fixed) {
        std::optional<double> InnerWork = fixedWork(Source, *Inner, Inside);
        Fixed = InnerWork.has_value();
        Work += InnerWork.value_or(0);
      }
      return Fixed && !Inner;
    });
  return Fixed ? std::optional(Work) : std::nullopt;
}

std::optional<double> fixedWork(const Syntax &Source, const LoopParts &Loop,
                                const CounterRanges &Outer) {
  std::optional<Counter> Found = findCounter(Loop, Source.context());
  CounterRanges Inside = withCounterOf(Source, Loop, Outer);
  if (!Found || !Inside.contains(Found->Variable))
    return std::nullopt;
  std::optional<double> Each = fixedWorkPerIteration(Source, Loop, Outer);
  if (!Each)
    return std::nullopt;
  auto [Low, High] = Inside[Found->Variable];
  return *Each * (High - Low) / std::abs(double(Found->Step));
}

} // namespace specc
