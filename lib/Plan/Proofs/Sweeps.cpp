#include "Plan/Proofs/Sweeps.h"

#include "IR/Exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace specc {
namespace {

/// Equal to the narrow value in its own bits.
const SCEV *inWideSteps(const SCEV *Narrow, Type *Word, ScalarEvolution &Evolution) {
  if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Narrow); Moving && Moving->isAffine())
    return Evolution.getAddRecExpr(
        inWideSteps(Moving->getStart(), Word, Evolution),
        Evolution.getSignExtendExpr(Moving->getStepRecurrence(Evolution), Word), Moving->getLoop(),
        SCEV::FlagAnyWrap);
  if (!isa<SCEVAddExpr>(Narrow))
    return Evolution.getSignExtendExpr(Narrow, Word);
  SmallVector<const SCEV *> Terms;
  for (const SCEV *Term : Narrow->operands())
    Terms.push_back(inWideSteps(Term, Word, Evolution));
  return Evolution.getAddExpr(Terms);
}

} // namespace

Sweep sweepOf(Instruction &Step, const MemoryOperand &Operand, ScalarEvolution &Evolution) {
  Type *Word = Type::getInt64Ty(Step.getContext());
  return {Evolution.getSCEV(Operand.Pointer),
          Evolution.getTruncateOrZeroExtend(Evolution.getSCEV(Operand.Size), Word),
          Evolution.getZero(Word), Evolution.getOne(Word), &Step};
}

void assumeNoWrap(Sweep &Range, ScalarEvolution &Evolution) {
  constexpr uint64_t LargestItem = 1 << 20;
  if (!isa<SCEVAddExpr>(Range.First))
    return;
  for (const SCEV *Term : Range.First->operands()) {
    bool Scaled = isa<SCEVMulExpr>(Term) && Term->operands().size() == 2;
    const SCEV *Index = Scaled ? Term->operands()[1] : Term;
    const auto *Scale = dyn_cast<SCEVConstant>(Scaled ? Term->operands()[0]
                                                      : Evolution.getOne(Range.Size->getType()));
    if (!Scale || Scale->getAPInt().ugt(LargestItem) ||
        !isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(Index))
      continue;
    const SCEV *Narrow = Index->operands().front();
    if (!Narrow->getType()->isIntegerTy(32) || !isa<SCEVAddRecExpr>(Narrow))
      continue;
    Range.Origin = Evolution.getMinusSCEV(Range.First, Term);
    Range.Reach = Scale->getAPInt().getSExtValue() << 31;
    Range.Signed = isa<SCEVSignExtendExpr>(Index);
    Range.First = Evolution.getAddExpr(
        Range.Origin,
        Evolution.getMulExpr(Scale, inWideSteps(Narrow, Index->getType(), Evolution)));
    return;
  }
}

void requireNoWrap(const Sweep &Range, ScalarEvolution &Evolution, SCEVExpander &Expander) {
  if (!Range.Origin)
    return;
  const SCEV *First = Evolution.getMinusSCEV(Range.First, Range.Origin);
  const SCEV *Last = Evolution.getAddExpr(
      First,
      Evolution.getMulExpr(
          Range.Stride, Evolution.getMinusSCEV(Range.Count, Evolution.getOne(First->getType()))));
  int64_t Below = Range.Signed ? Range.Reach : 0;
  for (const SCEV *Offset : {First, Last, Evolution.getAddExpr(First, Range.Size),
                             Evolution.getAddExpr(Last, Range.Size)}) {
    Value *Known = Expander.expandCodeFor(Offset, nullptr, Range.At);
    IRBuilder<> Builder(Range.At);
    require(Builder,
            Builder.CreateICmpULT(Builder.CreateAdd(Known, Builder.getInt64(Below)),
                                  Builder.getInt64(Below + Range.Reach)),
            "wraps a subscript");
  }
}

bool absorb(Sweep &Range, const Sweep &Other, ScalarEvolution &Evolution) {
  const auto *Gap = dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(Other.First, Range.First));
  const auto *Size = dyn_cast<SCEVConstant>(Range.Size);
  const auto *OtherSize = dyn_cast<SCEVConstant>(Other.Size);
  if (!Gap || !Size || !OtherSize || Range.At->getParent() != Other.At->getParent() ||
      Range.Stride != Other.Stride || Range.Count != Other.Count ||
      std::tie(Range.Origin, Range.Reach, Range.Signed) !=
          std::tie(Other.Origin, Other.Reach, Other.Signed))
    return false;
  int64_t Begin = Gap->getAPInt().getSExtValue();
  if (Begin < 0 || Begin > Size->getAPInt().getSExtValue())
    return false;
  Range.Size = Evolution.getSMaxExpr(Size, Evolution.getAddExpr(Gap, OtherSize));
  return true;
}

const SCEV *repeatsOf(const Loop &Subject, ScalarEvolution &Evolution, SCEVExpander &Expander) {
  const SCEV *Repeats = Subject.getExitingBlock()
                            ? Evolution.getBackedgeTakenCount(&Subject)
                            : Evolution.getSymbolicMaxBackedgeTakenCount(&Subject);
  if (!isa<SCEVCouldNotCompute>(Repeats) || !Subject.getLoopPreheader())
    return Repeats;
  SmallVector<const SCEVPredicate *, 4> Provided;
  Repeats = Evolution.getPredicatedBackedgeTakenCount(&Subject, Provided);
  Instruction *Before = Subject.getLoopPreheader()->getTerminator();
  if (isa<SCEVCouldNotCompute>(Repeats) || !Expander.isSafeToExpandAt(Repeats, Before))
    return Evolution.getCouldNotCompute();
  for (const SCEVPredicate *Each : Provided) {
    Value *Broken = Expander.expandCodeForPredicate(Each, Before);
    IRBuilder<> Builder(Before);
    require(Builder, Builder.CreateNot(Broken), "wraps a counter");
  }
  return Repeats;
}

bool widen(Sweep &Range, const Loop &Around, ScalarEvolution &Evolution, SCEVExpander &Expander) {
  auto IsFixed = [&](const SCEV *Term) { return Evolution.isLoopInvariant(Term, &Around); };
  if (!Around.getLoopPreheader() || !IsFixed(Range.Size) || !IsFixed(Range.Stride) ||
      !IsFixed(Range.Count) || (Range.Origin && !IsFixed(Range.Origin)))
    return false;
  Sweep Wider = Range;
  Wider.At = Around.getLoopPreheader()->getTerminator();
  if (!IsFixed(Range.First)) {
    const auto *Moving = dyn_cast<SCEVAddRecExpr>(Range.First);
    if (!Moving || Moving->getLoop() != &Around || !Moving->isAffine() || !Range.Count->isOne())
      return false;
    const SCEV *Repeats = repeatsOf(Around, Evolution, Expander);
    if (isa<SCEVCouldNotCompute>(Repeats))
      return false;
    Type *Word = Range.Size->getType();
    Wider.First = Moving->getStart();
    Wider.Stride = Moving->getStepRecurrence(Evolution);
    Wider.Count = Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Repeats, Word),
                                       Evolution.getOne(Word));
    if (Wider.Stride == Wider.Size) {
      Wider.Size = Evolution.getMulExpr(Wider.Size, Wider.Count);
      Wider.Stride = Evolution.getZero(Word);
      Wider.Count = Evolution.getOne(Word);
    }
  }
  if (!all_of(ArrayRef({Wider.First, Wider.Size, Wider.Stride, Wider.Count}),
              [&](const SCEV *Term) { return Expander.isSafeToExpandAt(Term, Wider.At); }))
    return false;
  Range = Wider;
  return true;
}

} // namespace specc
