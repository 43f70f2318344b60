#include "Plan/Proofs/Taps.h"

#include "IR/Exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {

bool canLoadEarly(const Instruction &Step, const LoopSlice &Head) {
  const auto *Load = dyn_cast<LoadInst>(&Step);
  const Places &Reads = Head.footprintOf(&Step).Reads;
  return Load && Load->getType()->isIntOrPtrTy() && !Reads.empty() &&
         Load->getAlign() >= Step.getDataLayout().getTypeStoreSize(Load->getType()) &&
         all_of(Reads,
                [&](const Place &Bytes) { return Head.region().ownership().isReadOnly(Bytes); });
}

void guardLoad(LoadInst &Load) {
  if (auto *Guard = dyn_cast<Instruction>(Load.getPointerOperand());
      Guard && isCallTo(*Guard, "specc_readable"))
    return;
  IRBuilder<> Builder(&Load);
  CallInst *Guard = callRuntime(Builder, "specc_readable", Builder.getPtrTy(),
                                Builder.CreateFreeze(Load.getPointerOperand()));
  Guard->setDoesNotAccessMemory();
  Guard->addFnAttr(Attribute::WillReturn);
  Load.setOperand(0, Guard);
}

class Taps::Rewriter : public SCEVRewriteVisitor<Rewriter> {
public:
  explicit Rewriter(Taps &Owner) : SCEVRewriteVisitor(Owner.Evolution), Owner(Owner) {}

  const SCEV *visitAddRecExpr(const SCEVAddRecExpr *Moving) {
    if (Moving->getLoop() != &Owner.Deeper || !Moving->isAffine())
      return Moving;
    const SCEV *Step = Moving->getStepRecurrence(SE);
    return SE.getAddExpr(Moving->getStart(),
                         SE.getMulExpr(Step, SE.getTruncateOrZeroExtend(SE.getUnknown(Owner.Number),
                                                                        Step->getType())));
  }

  const SCEV *visitUnknown(const SCEVUnknown *Leaf) {
    auto *Load = dyn_cast<LoadInst>(Leaf->getValue());
    if (!Load || !Owner.Deeper.contains(Load) || !canLoadEarly(*Load, Owner.Head))
      return Leaf;
    if (Value *Known = Owner.Loaded.lookup(Load))
      return SE.getUnknown(Known);
    const Loop *Outer = Owner.Deeper.getParentLoop();
    Instruction *Before = Outer->getLoopPreheader()->getTerminator();
    const SCEV *Address = visit(SE.getSCEV(Load->getPointerOperand()));
    if (!SE.isLoopInvariant(Address, Outer) || !Owner.Expander.isSafeToExpandAt(Address, Before))
      return Leaf;
    Value *Pointer = Owner.Expander.expandCodeFor(Address, nullptr, Before);
    LoadInst *Early = IRBuilder<>(Before).CreateAlignedLoad(Load->getType(), Pointer,
                                                            Load->getAlign(), Load->getName());
    guardLoad(*Early);
    return SE.getUnknown(Owner.Loaded[Load] = Early);
  }

private:
  Taps &Owner;
};

Taps::Taps(LoopSlice &Head, const Loop &Deeper, SCEVExpander &Expander)
    : Head(Head), Deeper(Deeper), Evolution(Head.tools().get<ScalarEvolutionAnalysis>(Head.code())),
      Expander(Expander) {
  constexpr uint64_t MostTaps = 4096;
  const Loop *Outer = Deeper.getParentLoop();
  IRBuilder<> Builder(Outer->getLoopPreheader()->getTerminator());
  SmallVector<BasicBlock *> Exiting;
  Deeper.getExitingBlocks(Exiting);
  for (BasicBlock *Each : Exiting) {
    const SCEV *Repeats = Evolution.getExitCount(&Deeper, Each);
    if (isa<SCEVCouldNotCompute>(Repeats) || !Evolution.isLoopInvariant(Repeats, Outer) ||
        Evolution.getTypeSizeInBits(Repeats->getType()) > 64 ||
        !Expander.isSafeToExpandAt(Repeats, &*Builder.GetInsertPoint()))
      continue;
    Value *Last = Builder.CreateZExt(
        Builder.CreateFreeze(Expander.expandCodeFor(Repeats, nullptr, Builder.GetInsertPoint())),
        Builder.getInt64Ty());
    require(Builder, Builder.CreateICmpULT(Last, Builder.getInt64(MostTaps)), "has too many taps");
    Count = Builder.CreateAdd(Last, Builder.getInt64(1));
    Number = callRuntime(Builder, "specc_tap", Builder.getInt64Ty(), {});
    return;
  }
}

const SCEV *Taps::atOneTap(const SCEV *Term) { return Rewriter(*this).visit(Term); }

void Taps::repeatForEach() {
  if (!Number)
    return;
  SmallPtrSet<Value *, 32> Varying{Number};
  SmallVector<Instruction *> Moved;
  for (Instruction &Step : *Number->getParent())
    if (any_of(Step.operands(), [&](const Use &Operand) { return Varying.contains(Operand); })) {
      Varying.insert(&Step);
      Moved.push_back(&Step);
    }
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Count, Number->getParent()->getTerminator());
  for (Instruction *Step : Moved)
    Step->moveBefore(Body);
  replaceInstruction(*Number, Index);
}

} // namespace specc
