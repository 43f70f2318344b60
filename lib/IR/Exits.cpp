#include "IR/Exits.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace specc {
namespace {

bool isPause(const Instruction &Step) { return isCallTo(Step, "specc_pause"); }

BlockSet blocksReaching(Function &Task, function_ref<bool(const Instruction &)> IsGoal) {
  BlockSet Reaching;
  for (BasicBlock &Part : Task)
    if (any_of(Part, IsGoal))
      for (const BasicBlock *Before : inverse_depth_first(&Part))
        Reaching.insert(Before);
  return Reaching;
}

std::optional<std::string> reasonFrom(BasicBlock &Start) {
  for (BasicBlock *Part : depth_first(&Start))
    for (Instruction &Step : *Part)
      if (StringRef Why;
          isCallTo(Step, "specc_end_task") && getConstantStringInfo(Step.getOperand(0), Why))
        return Why.str();
  return std::nullopt;
}

/// Makes the branch go only to the successors that are `Wanted`.
void restrict(Instruction &Branch, const BlockSet &Wanted, bool Ends) {
  BasicBlock *From = Branch.getParent();
  auto Successors = successors(From);
  auto Kept = find_if(Successors, [&](BasicBlock *To) { return Wanted.contains(To); });
  if (Kept == Successors.end())
    return;
  BasicBlock *Fallback = *Kept;
  for (unsigned Index = 0; Index < Branch.getNumSuccessors(); ++Index) {
    BasicBlock *To = Branch.getSuccessor(Index);
    if (Wanted.contains(To))
      continue;
    std::string Why = Ends ? reasonFrom(*To).value_or("never ends") : "leaves the loop";
    To->removePredecessor(From, true);
    IRBuilder<> Builder(&Branch);
    if (auto *TwoWay = dyn_cast<BranchInst>(&Branch)) {
      Value *Test = TwoWay->getCondition();
      require(Builder, Index == 0 ? Builder.CreateNot(Test) : Test, Why);
      Builder.CreateBr(Fallback);
      Branch.eraseFromParent();
      return;
    }
    BasicBlock *Detour = BasicBlock::Create(From->getContext(), "", From->getParent());
    Builder.SetInsertPoint(Detour);
    require(Builder, Builder.getFalse(), Why);
    Builder.CreateBr(Fallback);
    for (PHINode &Join : Fallback->phis())
      Join.addIncoming(Join.getIncomingValueForBlock(From), Detour);
    Branch.setSuccessor(Index, Detour);
  }
}

void restrictAll(Function &Task, const BlockSet &Wanted, bool Ends,
                 function_ref<bool(const Instruction &)> Chosen) {
  std::vector<Instruction *> Branches;
  for (BasicBlock &Part : Task)
    if (Wanted.contains(&Part) && Chosen(*Part.getTerminator()))
      Branches.push_back(Part.getTerminator());
  for (Instruction *Branch : Branches)
    restrict(*Branch, Wanted, Ends);
  EliminateUnreachableBlocks(Task, nullptr, true);
}

} // namespace

void require(IRBuilderBase &Builder, Value *Condition, StringRef Why) {
  CallInst *Call = callRuntime(Builder, "specc_require", Builder.getVoidTy(),
                               {Condition, Builder.CreateGlobalString(Why, "specc_why")});
  Call->setOnlyAccessesInaccessibleMemory();
}

BlockSet blocksBeforePause(Function &Task) { return blocksReaching(Task, isPause); }

void requireReturn(Function &Task) {
  BlockSet Returning =
      blocksReaching(Task, [](const Instruction &Step) { return isa<ReturnInst>(Step); });
  restrictAll(Task, Returning, true, [](const Instruction &) { return true; });
}

void requirePause(Function &Task, function_ref<bool(const Instruction &)> Chosen) {
  restrictAll(Task, blocksBeforePause(Task), false, Chosen);
}

bool isRequirement(const Instruction &Step) { return isCallTo(Step, "specc_require"); }

std::optional<std::string> reasonForEnding(Function &Code) {
  return reasonFrom(Code.getEntryBlock());
}

void lowerRequirements(Function &Task, function_ref<void(Instruction &, StringRef)> Fail) {
  MDNode *Seldom = MDBuilder(Task.getContext()).createUnlikelyBranchWeights();
  for (Instruction *Step : instructionsOf(Task)) {
    if (!isRequirement(*Step))
      continue;
    StringRef Why;
    getConstantStringInfo(Step->getOperand(1), Why);
    Value *Broken = IRBuilder<>(Step).CreateNot(Step->getOperand(0));
    Fail(*SplitBlockAndInsertIfThen(Broken, Step, true, Seldom), Why);
    Step->eraseFromParent();
  }
}

void returnAtRequirements(Function &Task, int Exit) {
  Task.removeRetAttr(Attribute::Range);
  lowerRequirements(Task, [&](Instruction &Unreachable, StringRef) {
    IRBuilder<>(&Unreachable).CreateRet(ConstantInt::get(Task.getReturnType(), Exit));
    Unreachable.eraseFromParent();
  });
}

void removePauses(Function &Task) {
  for (Instruction *Step : instructionsOf(Task))
    if (isPause(*Step))
      Step->eraseFromParent();
}

} // namespace specc
