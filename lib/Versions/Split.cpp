#include "Versions/Split.h"

#include "Plan/Tracking.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace specc {
namespace {

/// Writes each value to the log where it is defined or, in a tail, replaces it
/// with what the log holds. Returns the instructions that it adds.
Slice passThroughLog(Function &Code, ArrayRef<Instruction *> Values, bool IsTail,
                     std::optional<unsigned> CursorOffset) {
  DenseSet<const Instruction *> Old;
  for (const Instruction &Step : instructions(Code))
    Old.insert(&Step);
  IRBuilder<> Builder(&Code.front().front());
  Type *Pointer = Builder.getPtrTy();
  Value *Shared =
      CursorOffset ? Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Code.getArg(0), *CursorOffset)
                   : Code.getParent()->getOrInsertGlobal("specc_log_cursor", Pointer);
  if (auto *Global = dyn_cast<GlobalVariable>(Shared))
    Global->setDSOLocal(true);
  AllocaInst *Cursor = Builder.CreateAlloca(Pointer, nullptr, "specc_cursor");
  Builder.CreateStore(Builder.CreateLoad(Pointer, Shared), Cursor);

  for (Instruction *Logged : Values) {
    Builder.SetInsertPoint(*Logged->getInsertionPointAfterDef());
    Value *Here = Builder.CreateLoad(Pointer, Cursor);
    if (IsTail)
      Logged->replaceAllUsesWith(Builder.CreateAlignedLoad(Logged->getType(), Here, Align()));
    else
      Builder.CreateAlignedStore(Builder.CreateFreeze(Logged), Here, Align());
    Builder.CreateStore(
        Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Here,
                                   Code.getDataLayout().getTypeStoreSize(Logged->getType())),
        Cursor);
  }
  for (BasicBlock &Part : Code)
    if (isa<ReturnInst>(Part.getTerminator()) && !CursorOffset) {
      Builder.SetInsertPoint(Part.getTerminator());
      Builder.CreateStore(Builder.CreateLoad(Pointer, Cursor), Shared);
    }
  DominatorTree Dominators(Code);
  PromoteMemToReg(Cursor, Dominators);

  Slice Added;
  for (Instruction &Step : instructions(Code))
    if (!Old.contains(&Step))
      Added.insert(&Step);
  return Added;
}

/// The plan has compared the order of accesses within one iteration. Even a task of one iteration
/// runs the next one's test, which must not overwrite what the tail will read.
void requireFirstIteration(LoopSlice &Head, const Slice &Writers) {
  IRBuilder<> Builder(&Head.code().front().front());
  AllocaInst *IsFirst = Builder.CreateAlloca(Builder.getInt1Ty());
  Builder.CreateStore(Builder.getTrue(), IsFirst);
  SmallVector<BasicBlock *> Latches;
  for (const Loop *Outermost : Head.tools().get<LoopAnalysis>(Head.code()))
    Outermost->getLoopLatches(Latches);
  for (BasicBlock *Latch : Latches)
    IRBuilder<>(Latch->getTerminator()).CreateStore(Builder.getFalse(), IsFirst);
  for (Instruction *Writer : Writers) {
    Builder.SetInsertPoint(Writer);
    require(Builder, Builder.CreateLoad(Builder.getInt1Ty(), IsFirst),
            "overwrites what its tail has yet to read");
  }
  PromoteMemToReg(IsFirst, Head.tools().get<DominatorTreeAnalysis>(Head.code()));
}

Halves split(LoopSlice &Head, const Slice &Ordered, const Replay &Parts, const Slice &HandedOver,
             std::optional<unsigned> CursorOffset) {
  ValueToValueMapTy Map;
  Function &Tail = Head.tools().copy(Head.code(), "specc.tail", &Map);
  auto InTail = [&](const Slice &Steps) {
    Slice Copies;
    for (Instruction *Step : Steps)
      Copies.insert(cast<Instruction>(Map[Step]));
    return Copies;
  };
  Slice Kept = InTail(Parts.Kept);
  Slice Logged = InTail(Parts.Logged);

  // Values that are only logged stay as placeholders until the flow is final.
  for (Instruction *Step : Logged)
    for (Use &Operand : Step->operands())
      if (isa<Instruction>(Operand))
        Operand.set(PoisonValue::get(Operand->getType()));
  keepOnly(Tail, [&](Instruction *Step) { return Kept.contains(Step) || Logged.contains(Step); });
  for (Instruction *Added : passThroughLog(Tail, Logged.getArrayRef(), true, CursorOffset))
    markUntracked(*Added);
  for (Instruction *Step : Logged)
    Step->eraseFromParent();

  if (!HandedOver.empty())
    requireFirstIteration(Head, HandedOver);
  keepOnly(Head.code(), [&](Instruction *Step) { return !Ordered.contains(Step); });
  Halves Made{&Tail};
  for (Instruction *Added :
       passThroughLog(Head.code(), Parts.Logged.getArrayRef(), false, CursorOffset)) {
    markUntracked(*Added);
    if (isa<StoreInst>(Added))
      Made.Logs.insert(Added);
  }
  return Made;
}

} // namespace

Function &splitOffTail(const TailPlan &Planned) {
  Replay Parts(*Planned.Loop, Planned.Ordered);
  return *split(*Planned.Loop, Planned.Ordered, Parts,
                Planned.Needs == Handover::Anything ? Planned.HandedOver : Slice(), std::nullopt)
              .Tail;
}

Halves splitIteration(LoopSlice &Head, const Slice &Ordered, const Replay &Parts,
                      unsigned CursorOffset) {
  return split(Head, Ordered, Parts, {}, CursorOffset);
}

} // namespace specc
