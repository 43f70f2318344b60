#include "Plan/OrderedPart.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {

OrderedPart::OrderedPart(const LoopSlice &Task, Handover Allowed)
    : Task(Task), Allowed(Allowed), Loops(Task.tools().get<LoopAnalysis>(Task.code())),
      Accesses(Task.accesses()), BeforePause(blocksBeforePause(Task.code())) {}

bool OrderedPart::leavesLoop(const Instruction &Branch) const {
  auto Stays = [&](const BasicBlock *To) { return BeforePause.contains(To); };
  return isa<BranchInst>(Branch) && Branch.getNumSuccessors() == 2 &&
         count_if(successors(&Branch), Stays) == 1;
}

bool OrderedPart::conflict(const Footprint &Left, const Footprint &Right) const {
  const Footprints &Effects = Task.region().effects();
  auto Changes = [&](const Footprint &One, const Footprint &Other) {
    return Effects.overlap(One.Writes, Other.Reads) || Effects.overlap(One.Writes, Other.Writes) ||
           Effects.overlap(One.Writes, Other.Frees);
  };
  // A tail may free what its head read, but a head not what its tail will read.
  return Changes(Left, Right) || Changes(Right, Left) || Effects.overlap(Left.Reads, Right.Frees);
}

/// On a path that takes no back edge of an outermost loop.
bool OrderedPart::mayFollow(const Instruction &Later, const Instruction &Earlier) {
  auto [Entry, IsNew] = Following.try_emplace(Earlier.getParent());
  BlockSet &Reached = Entry->second;
  for (std::vector Pending(IsNew ? 1 : 0, Earlier.getParent()); !Pending.empty();) {
    const BasicBlock *From = Pending.back();
    Pending.pop_back();
    for (const BasicBlock *To : successors(From)) {
      const Loop *Around = Loops.getLoopFor(To);
      bool Repeats =
          Around && Around->isOutermost() && Around->getHeader() == To && Around->contains(From);
      if (!Repeats && Reached.insert(To).second)
        Pending.push_back(To);
    }
  }
  return Reached.contains(Later.getParent()) ||
         (Later.getParent() == Earlier.getParent() && !Later.comesBefore(&Earlier));
}

bool OrderedPart::fillsNewBlock(const Instruction &Writer) const {
  auto IsNew = [&](const Value *Block) {
    const auto *Call = dyn_cast<CallBase>(Block);
    const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
    return Callee && Callee->allocates() && Task.footprintOf(Call).Frees.empty() &&
           Loops.getLoopFor(Call->getParent());
  };
  if (!isa<StoreInst, MemIntrinsic>(Writer))
    return IsNew(&Writer) && Task.footprintOf(&Writer).Writes.size() == 1;
  auto &Evolution = Task.tools().get<ScalarEvolutionAnalysis>(Task.code());
  const auto *Base = dyn_cast<SCEVUnknown>(
      Evolution.getPointerBase(Evolution.getSCEV(memoryOperandsOf(Writer).back().Pointer)));
  return Base && IsNew(Base->getValue());
}

bool OrderedPart::canHandOver(const Instruction &Writer, const Instruction &Reader) {
  if (Allowed == Handover::Nothing || !Loops.getLoopFor(Writer.getParent()) ||
      (Allowed == Handover::NewBlocks && !fillsNewBlock(Writer)))
    return false;
  // A head reports neither its own memory, nor in what order it used the library's state.
  const Region &Subject = Task.region();
  Footprint Kept = Task.footprintOf(&Reader);
  erase_if(Kept.Reads, [&](const Place &Bytes) {
    return !Subject.isLocal(Bytes.Object) &&
           Subject.pointers().object(Bytes.Object).What != Object::Kind::Hidden;
  });
  const Footprint &Early = Task.footprintOf(&Writer);
  return !conflict(Kept, Early) &&
         !Subject.effects().overlap(Task.footprintOf(&Reader).Reads, Early.Frees) &&
         !mayFollow(Writer, Reader);
}

Slice OrderedPart::handedOver() const {
  Slice Writers = Passed;
  Writers.set_subtract(Part);
  return Writers;
}

bool OrderedPart::addMemoryOf(const Instruction *Step) {
  const Footprint &Own = Task.footprintOf(Step);
  if (Own.empty())
    return true;
  for (const Place &Bytes : concat<const Place>(Own.Reads, Own.Writes, Own.Frees))
    if (Bytes.Object == Unknown ||
        (Task.region().isLocal(Bytes.Object) &&
         Task.region().pointers().object(Bytes.Object).What != Object::Kind::Stack))
      return false;
  for (Instruction *Other : Accesses)
    if (conflict(Own, Task.footprintOf(Other)))
      (canHandOver(*Other, *Step) ? Passed : Part).insert(Other);
  // The head's stack is gone by the time that the tail runs.
  for (const Place &Bytes : concat<const Place>(Own.Reads, Own.Writes))
    if (Task.region().isLocal(Bytes.Object))
      if (Instruction *Local = Task.copyOf(Task.region().pointers().object(Bytes.Object).Site))
        Part.insert(Local);
  return true;
}

void OrderedPart::addControlledBy(Instruction *Branch) {
  for (BasicBlock *Controlled : Task.blocksControlledBy(Branch))
    for (Instruction &Step : *Controlled)
      Part.insert(&Step);
}

/// Those whose value depends on the way that an ordered branch went.
bool OrderedPart::addJoins() {
  size_t Before = Part.size();
  for (BasicBlock &Each : Task.code())
    for (PHINode &Join : Each.phis()) {
      SmallPtrSet<const Value *, 2> Arriving;
      for (const Use &Incoming : Join.incoming_values())
        if (Instruction *Branch = Join.getIncomingBlock(Incoming)->getTerminator();
            Part.contains(Branch) && !leavesLoop(*Branch))
          Arriving.insert(Incoming);
      if (Arriving.size() > 1)
        Part.insert(&Join);
    }
  return Part.size() > Before;
}

std::optional<Slice> OrderedPart::around(const Places &Memory) {
  Part.clear();
  Passed.clear();
  for (Instruction *Step : Accesses)
    if (conflict({{}, Memory, {}}, Task.footprintOf(Step)))
      Part.insert(Step);
  size_t Next = 0;
  do {
    for (; Next < Part.size(); ++Next) {
      Instruction *Step = Part[Next];
      for (User *Taker : Step->users())
        Part.insert(cast<Instruction>(Taker));
      if (Step->isTerminator() && !leavesLoop(*Step))
        addControlledBy(Step);
      if (!addMemoryOf(Step) || isCallTo(*Step, "specc_pause"))
        return std::nullopt;
    }
  } while (addJoins());
  return Part;
}

Replay::Replay(const DependenceGraph &Task, const Slice &Ordered, const Slice &Shared,
               function_ref<bool(Instruction &)> Repeats)
    : Kept(Ordered) {
  Kept.set_union(Shared);
  for (BasicBlock &Part : Task.code())
    if (isa<ReturnInst>(Part.getTerminator()))
      Kept.insert(Part.getTerminator());
  auto Reach = [&](const Instruction *Step) {
    for (Instruction *Branch : Task.branchesControlling(Step->getParent()))
      Kept.insert(Branch);
  };
  for (size_t Next = 0; Next < Kept.size(); ++Next) {
    Instruction *Step = Kept[Next];
    Reach(Step);
    if (auto *Join = dyn_cast<PHINode>(Step))
      for (BasicBlock *From : Join->blocks())
        Kept.insert(From->getTerminator());
    for (Value *Operand : Step->operands()) {
      auto *Source = dyn_cast<Instruction>(Operand);
      if (!Source || Ordered.contains(Source))
        continue;
      if (Repeats && Repeats(*Source))
        Kept.insert(Source);
      else if (Logged.insert(Source))
        Reach(Source);
    }
  }
}

double Replay::shareOf(const DependenceGraph &Task) const {
  constexpr double CostOfLogging = 2;
  return Task.shareOf(Kept) + CostOfLogging * Task.shareOfOneCycleEach(Logged);
}

} // namespace specc
