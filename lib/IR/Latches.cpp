#include "IR/Latches.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace specc {
namespace {

/// The branch of one of the exits, if all make the same test and each iteration meets one of them.
BranchInst *commonExitOf(Loop &Subject, const LoopInfo &Loops, const DominatorTree &Dominators) {
  SmallVector<BasicBlock *> Exiting;
  Subject.getExitingBlocks(Exiting);
  BasicBlock *Latch = Subject.getLoopLatch();
  BasicBlock *Exit = Subject.getUniqueExitBlock();
  if (!Latch || !Exit || Subject.isLoopExiting(Latch) || Subject.isLoopExiting(Subject.getHeader()))
    return nullptr;
  auto *First = dyn_cast<BranchInst>(Exiting.front()->getTerminator());
  auto *Test = First ? dyn_cast<ICmpInst>(First->getCondition()) : nullptr;
  auto IsAlike = [&](BasicBlock *Part) {
    auto *Branch = dyn_cast<BranchInst>(Part->getTerminator());
    auto *Own = Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    return Own && Own->isIdenticalTo(Test) && Loops.getLoopFor(Part) == &Subject &&
           (Branch->getSuccessor(0) == Exit) == (First->getSuccessor(0) == Exit);
  };
  auto IsKnownAtLatch = [&](const Value *Operand) {
    return Dominators.dominates(Operand, Latch->getTerminator());
  };
  SmallPtrSet<BasicBlock *, 4> Barriers(Exiting.begin(), Exiting.end());
  return Test && all_of(Exiting, IsAlike) && all_of(Test->operands(), IsKnownAtLatch) &&
                 !isPotentiallyReachable(Subject.getHeader(), Latch, &Barriers)
             ? First
             : nullptr;
}

void leaveAtLatch(Loop &Subject, const BranchInst &Common, const DominatorTree &Dominators) {
  SmallVector<BasicBlock *> Exiting;
  Subject.getExitingBlocks(Exiting);
  BasicBlock *Header = Subject.getHeader();
  BasicBlock *Old = Subject.getLoopLatch();
  BasicBlock *Exit = Subject.getUniqueExitBlock();
  BasicBlock *Latch = BasicBlock::Create(Header->getContext(), "latch", Header->getParent(), Exit);
  IRBuilder<> Builder(Latch);

  for (PHINode &Next : Header->phis()) {
    Value *Going = Next.removeIncomingValue(Old, false);
    // A counter must stay one value, for its steps to be seen.
    if (!all_of(Exiting, [&](BasicBlock *Part) {
          return Dominators.dominates(Going, Part->getTerminator());
        })) {
      PHINode *Joined = Builder.CreatePHI(Next.getType(), Exiting.size() + 1);
      Joined->addIncoming(Going, Old);
      for (BasicBlock *Part : Exiting)
        Joined->addIncoming(PoisonValue::get(Next.getType()), Part);
      Going = Joined;
    }
    Next.addIncoming(Going, Latch);
  }
  for (PHINode &Result : Exit->phis()) {
    PHINode *Joined = Builder.CreatePHI(Result.getType(), Exiting.size() + 1);
    Joined->addIncoming(PoisonValue::get(Result.getType()), Old);
    for (BasicBlock *Part : Exiting)
      Joined->addIncoming(Result.removeIncomingValue(Part, false), Part);
    Result.addIncoming(Joined, Latch);
  }
  bool LeavesIfTrue = Common.getSuccessor(0) == Exit;
  Builder.CreateCondBr(Builder.Insert(cast<Instruction>(Common.getCondition())->clone()),
                       LeavesIfTrue ? Exit : Header, LeavesIfTrue ? Header : Exit);
  Old->getTerminator()->replaceSuccessorWith(Header, Latch);
  for (BasicBlock *Part : Exiting)
    Part->getTerminator()->replaceSuccessorWith(Exit, Latch);
}

} // namespace

void leaveLoopsAtLatches(Function &Code, FunctionEditor &Tools) {
  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Code);
  const DominatorTree &Dominators = Tools.get<DominatorTreeAnalysis>(Code);
  for (Loop *Each : Loops.getLoopsInPreorder())
    if (const BranchInst *Common = commonExitOf(*Each, Loops, Dominators)) {
      leaveAtLatch(*Each, *Common, Dominators);
      Tools.normalize(Code);
      return leaveLoopsAtLatches(Code, Tools);
    }
}

} // namespace specc
