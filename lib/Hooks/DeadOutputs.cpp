#include "Hooks/DeadOutputs.h"

#include "Hooks/Hooks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

/// The accesses of one variable that a task may change, in the task and in all its hooks.
struct SlotUses {
  std::vector<Instruction *> Loads;
  std::vector<Instruction *> Stores;
  bool Live = false;
};

/// A loop that may be endless on purpose must stay.
bool isRemovableBranch(Instruction &Step, FunctionEditor &Tools) {
  for (const Loop *Around =
           Tools.get<LoopAnalysis>(*Step.getFunction()).getLoopFor(Step.getParent());
       Around; Around = Around->getParentLoop())
    if (Around->isLoopExiting(Step.getParent()) && !isMustProgress(Around))
      return false;
  return isa<BranchInst, SwitchInst>(Step);
}

/// For each block, the branches that decide whether it runs.
void addControlDependences(Function &Code, FunctionEditor &Tools,
                           DenseMap<const BasicBlock *, std::vector<Instruction *>> &Deciders) {
  auto &After = Tools.get<PostDominatorTreeAnalysis>(Code);
  for (BasicBlock &Part : Code)
    for (BasicBlock *Next : successors(&Part))
      for (const DomTreeNode *Way = After.getNode(Next);
           Way && Way != After.getNode(&Part)->getIDom(); Way = Way->getIDom())
        Deciders[Way->getBlock()].push_back(Part.getTerminator());
}

class Liveness {
public:
  void addBlock(Module &Code, const Block &Subject);
  std::vector<Instruction *> deadStores(FunctionEditor &Tools);

private:
  /// False if the frame is used in a way that is not understood.
  bool addUses(Value &Pointer, int64_t Offset, const Block &Subject);

  std::map<const Slot *, SlotUses> Slots;
};

bool Liveness::addUses(Value &Pointer, int64_t Offset, const Block &Subject) {
  for (Use &Each : Pointer.uses()) {
    auto *Step = cast<Instruction>(Each.getUser());
    const DataLayout &Layout = Step->getDataLayout();
    APInt Further(64, 0);
    if (auto *Inner = dyn_cast<GetElementPtrInst>(Step)) {
      if (!Inner->accumulateConstantOffset(Layout, Further) ||
          !addUses(*Inner, Offset + Further.getSExtValue(), Subject))
        return false;
    } else if (isa<LoadInst, StoreInst>(Step)) {
      if (getLoadStorePointerOperand(Step) != &Pointer)
        return false;
      int64_t End = Offset + int64_t(Layout.getTypeStoreSize(getLoadStoreType(Step)));
      for (const Slot &Variable : Subject.Frame) {
        int64_t Last = Variable.Offset + Variable.Size;
        if (Variable.How != Passing::Carried && Variable.How != Passing::InFrame)
          continue;
        if (isa<LoadInst>(Step) && Offset < Last && Variable.Offset < End)
          Slots[&Variable].Loads.push_back(Step);
        else if (Variable.Offset <= Offset && End <= Last)
          Slots[&Variable].Stores.push_back(Step);
      }
    } else if (auto *Copy = dyn_cast<MemTransferInst>(Step);
               !isa<CallInst>(Step) || (Copy && Copy->getSource() == &Pointer)) {
      return false;
    }
  }
  return true;
}

void Liveness::addBlock(Module &Code, const Block &Subject) {
  SetVector<Value *> Frames;
  for (CallInst *Hook : hooksOf(Code, Subject.Id))
    Frames.insert(Hook->getArgOperand(1));
  for (Function *Task : tasksOf(Code, Subject))
    Frames.insert(Task->getArg(0));
  // The inspector of a recursion is made early, and reads the frame too.
  if (Function *Inspector = Code.getFunction(symbolOf(Version::Inspector, Subject.Id)))
    Frames.insert(Inspector->getArg(0));
  if (!all_of(Frames, [&](Value *Frame) { return addUses(*Frame, 0, Subject); }))
    for (const Slot &Variable : Subject.Frame)
      Slots.erase(&Variable);
}

std::vector<Instruction *> Liveness::deadStores(FunctionEditor &Tools) {
  DenseMap<const Instruction *, SmallVector<SlotUses *, 1>> ReadBy;
  DenseSet<const Instruction *> Conditional;
  SetVector<Function *> Users;
  for (auto &[Variable, Uses] : Slots) {
    for (Instruction *Load : Uses.Loads) {
      ReadBy[Load].push_back(&Uses);
      Users.insert(Load->getFunction());
    }
    for (Instruction *Store : Uses.Stores) {
      Conditional.insert(Store);
      Users.insert(Store->getFunction());
    }
  }

  SetVector<Instruction *> Live;
  DenseMap<const BasicBlock *, std::vector<Instruction *>> Deciders;
  for (Function *Each : Users) {
    addControlDependences(*Each, Tools, Deciders);
    for (Instruction &Step : instructions(*Each))
      if (Step.isTerminator() ? !isRemovableBranch(Step, Tools)
                              : Step.mayHaveSideEffects() && !Conditional.contains(&Step))
        Live.insert(&Step);
  }
  for (size_t Next = 0; Next < Live.size(); ++Next) {
    for (Value *Operand : Live[Next]->operands())
      if (auto *Earlier = dyn_cast<Instruction>(Operand))
        Live.insert(Earlier);
    if (const auto *Join = dyn_cast<PHINode>(Live[Next]))
      for (BasicBlock *From : Join->blocks())
        Live.insert(From->getTerminator());
    for (Instruction *Branch : std::exchange(Deciders[Live[Next]->getParent()], {}))
      Live.insert(Branch);
    for (SlotUses *Uses : ReadBy.lookup(Live[Next]))
      if (!std::exchange(Uses->Live, true))
        Live.insert(Uses->Stores.begin(), Uses->Stores.end());
  }

  std::vector<Instruction *> Dead;
  for (Function *Each : Users)
    for (Instruction &Step : instructions(*Each))
      if (Conditional.contains(&Step) && !Live.contains(&Step))
        Dead.push_back(&Step);
  return Dead;
}

} // namespace

void removeDeadOutputs(Module &Code, const Program &Whole, FunctionEditor &Tools) {
  // The loops that computed a dead value go too, and with them the tests that kept others alive.
  for (bool Changed = true; std::exchange(Changed, false);) {
    Liveness Search;
    for (const Block *Each : Whole.hooked())
      Search.addBlock(Code, *Each);
    SetVector<Function *> Lightened;
    for (Instruction *Store : Search.deadStores(Tools)) {
      Lightened.insert(Store->getFunction());
      Store->eraseFromParent();
    }
    for (Function *Each : Lightened)
      Tools.simplify(*Each);
    Changed = !Lightened.empty();
  }
}

} // namespace specc
