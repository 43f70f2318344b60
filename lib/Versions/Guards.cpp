#include "Versions/Guards.h"

#include "Analysis/Footprint.h"
#include "IR/Exits.h"
#include "Outline/LibraryVariables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

struct Guard {
  Instruction *Before = nullptr;
  /// For a call through a pointer: the callees that a task can follow.
  std::vector<Function *> Known;
  /// Not `None`: a task can make the call too, and the runtime decides.
  Watch Watched = Watch::None;
};

class GuardFinder {
public:
  explicit GuardFinder(const TaskBodies &Bodies) : Bodies(Bodies) {}

  void search(Function &Code);

  SetVector<Function *> Reached;
  std::vector<Guard> Guards;

private:
  /// False if no task gets past it.
  bool visit(Instruction &Step);

  const TaskBodies &Bodies;
};

bool GuardFinder::visit(Instruction &Step) {
  if (auto *Call = dyn_cast<CallInst>(&Step); Call && Call->isIndirectCall()) {
    std::vector<Function *> Known = Bodies.guessesFor(*Call);
    std::erase_if(Known, [](const Function *Each) {
      return Each->isDeclarationForLinker() || Each->isInterposable() ||
             Each->hasFnAttribute(MasterOnlyMark);
    });
    Reached.insert(Known.begin(), Known.end());
    Guards.push_back({&Step, std::move(Known)});
    return true;
  }
  if (obstacleIn(Step) && !isPlainUseOfErrno(Step)) {
    Guards.push_back({&Step, {}});
    return false;
  }
  if (Watch Watched = watchOf(Step); Watched > Watch::Harmless)
    Guards.push_back({&Step, {}, Watched});
  if (watchOf(Step) == Watch::Foreign)
    for (Function *Each : Bodies.callbacks())
      if (!Each->isDeclarationForLinker())
        Reached.insert(Each);
  if (Function *Callee = definedCalleeOf(Step))
    Reached.insert(Callee);
  return true;
}

void GuardFinder::search(Function &Code) {
  if (editsStreams(Code)) {
    Guards.push_back({&*Code.front().getFirstNonPHIOrDbgOrAlloca(), {}});
    return;
  }
  SetVector<BasicBlock *> Parts;
  Parts.insert(&Code.front());
  for (size_t Next = 0; Next < Parts.size(); ++Next)
    if (all_of(*Parts[Next], [&](Instruction &Step) { return visit(Step); }))
      Parts.insert(succ_begin(Parts[Next]), succ_end(Parts[Next]));
}

/// Leaves the builder where the condition holds.
void onlyIf(IRBuilder<> &Builder, Value *Condition) {
  MDNode *Seldom = MDBuilder(Builder.getContext()).createUnlikelyBranchWeights();
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Builder.GetInsertPoint(), false, Seldom));
}

void onlyIfSpeculating(IRBuilder<> &Builder) {
  auto *Flag = cast<GlobalVariable>(Builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      "specc_speculating", Builder.getInt8Ty()));
  Flag->setDSOLocal(true);
  onlyIf(Builder, Builder.CreateIsNotNull(Builder.CreateLoad(Builder.getInt8Ty(), Flag)));
}

void insert(const Guard &Wanted) {
  IRBuilder<> Builder(Wanted.Before);
  onlyIfSpeculating(Builder);
  for (Function *Each : Wanted.Known)
    onlyIf(Builder, Builder.CreateICmpNE(cast<CallInst>(Wanted.Before)->getCalledOperand(), Each));
  if (Wanted.Watched == Watch::None) {
    callRuntime(Builder, "specc_interrupt", Builder.getVoidTy(), {})->addFnAttr(Attribute::Cold);
  } else if (Wanted.Watched == Watch::Foreign) {
    callRuntime(Builder, "specc_enter_library", Builder.getVoidTy(), {});
    Builder.SetInsertPoint(Wanted.Before->getNextNode());
    onlyIfSpeculating(Builder);
    callRuntime(Builder, "specc_leave_library", Builder.getVoidTy(), {});
  } else {
    callRuntime(Builder,
                Wanted.Watched == Watch::Stream ? "specc_watch_stream" : "specc_watch_descriptor",
                Builder.getVoidTy(), Wanted.Before->getOperand(0));
  }
}

bool needsSlave(const Instruction &Step) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  // A plain tail has no guards.
  return Call && (Call->getCalledOperand()->getName().starts_with("specc_") ||
                  watchOf(Step) > Watch::Harmless);
}

} // namespace

void guardObstacles(ArrayRef<Function *> Shares, const TaskBodies &Bodies, FunctionEditor &Tools) {
  GuardFinder Finder(Bodies);
  Finder.Reached.insert(Shares.begin(), Shares.end());
  for (size_t Next = 0; Next < Finder.Reached.size(); ++Next)
    Finder.search(*Finder.Reached[Next]);
  for_each(Finder.Guards, insert);
  for (Function *Each : Finder.Reached)
    Tools.changed(*Each);
}

Function *makePlainTail(Function &Tail, FunctionEditor &Tools) {
  Function &Plain = Tools.copy(Tail, "specc.plain");
  removePauses(Plain);
  for (Instruction *Step : instructionsOf(Plain))
    if (isCallTo(*Step, "specc_stream")) {
      StringRef Name = StandardStreams.at(cast<ConstantInt>(Step->getOperand(0))->getZExtValue());
      Step->replaceAllUsesWith(IRBuilder<>(Step).CreateLoad(
          Step->getType(), Plain.getParent()->getOrInsertGlobal(Name, Step->getType())));
      Step->eraseFromParent();
    }
  if (none_of(reachableFrom(Plain),
              [](Function *Each) { return any_of(instructions(*Each), needsSlave); }))
    return &Plain;
  Tools.discard(Plain);
  return nullptr;
}

} // namespace specc
