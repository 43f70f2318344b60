#include "Versions/Tail.h"

#include "IR/Exits.h"
#include "Instrument/Tracking.h"
#include "Versions/EarlyReads.h"

#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time.
constexpr double LargestTail = 0.35;
constexpr size_t MostAttempts = 24;

/// Finds all that must run in order once some memory does.
class OrderedPart {
public:
  explicit OrderedPart(const LoopSlice &Task)
      : Task(Task), Accesses(Task.accesses()), BeforePause(blocksBeforePause(Task.code())) {}

  /// Nothing if the part cannot be told from the rest.
  std::optional<Slice> around(const Places &Memory);

  bool leavesLoop(const Instruction &Branch) const {
    auto Stays = [&](const BasicBlock *To) { return BeforePause.contains(To); };
    return isa<BranchInst>(Branch) && Branch.getNumSuccessors() == 2 &&
           count_if(successors(&Branch), Stays) == 1;
  }

private:
  bool conflict(const Footprint &Left, const Footprint &Right) const;
  bool addMemoryOf(const Instruction *Step);
  void addControlledBy(Instruction *Branch);
  bool addJoins();

  const LoopSlice &Task;
  std::vector<Instruction *> Accesses;
  BlockSet BeforePause;
  Slice Part;
};

bool OrderedPart::conflict(const Footprint &Left, const Footprint &Right) const {
  const Footprints &Effects = Task.region().effects();
  auto Changes = [&](const Footprint &One, const Footprint &Other) {
    return Effects.overlap(One.Writes, Other.Reads) || Effects.overlap(One.Writes, Other.Writes) ||
           Effects.overlap(One.Writes, Other.Frees);
  };
  // A tail may free what its head read, but a head not what its tail will read.
  return Changes(Left, Right) || Changes(Right, Left) || Effects.overlap(Left.Reads, Right.Frees);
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
      Part.insert(Other);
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

/// What the tail repeats of the head, and what it reads from the log instead.
struct Replay {
  Slice Kept;
  Slice Logged;

  Replay(const LoopSlice &Task, const Slice &Ordered);
};

Replay::Replay(const LoopSlice &Task, const Slice &Ordered) : Kept(Ordered) {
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
    for (Value *Operand : Step->operands())
      if (auto *Source = dyn_cast<Instruction>(Operand);
          Source && !Ordered.contains(Source) && Logged.insert(Source))
        Reach(Source);
  }
}

/// After a search that can end in several ways, a tail would repeat every step of it
/// to learn which. With one exit and a flag, it reads only the flag.
void mergeInnerExits(LoopSlice &Head) {
  constexpr size_t MostMerged = 8;
  for (size_t Merged = 0; Merged < MostMerged; ++Merged) {
    SetVector<BasicBlock *> From;
    SetVector<BasicBlock *> To;
    auto HasSeveral = [&](const Loop *Inner) {
      SmallVector<Loop::Edge> Edges;
      Inner->getExitEdges(Edges);
      From = {make_first_range(Edges).begin(), make_first_range(Edges).end()};
      To = {make_second_range(Edges).begin(), make_second_range(Edges).end()};
      return !Inner->isOutermost() && To.size() > 1 && all_of(From, [](BasicBlock *Part) {
        return isa<BranchInst>(Part->getTerminator());
      }) && all_of(To, [&](BasicBlock *Part) { return Inner->getParentLoop()->contains(Part); });
    };
    if (none_of(Head.tools().get<LoopAnalysis>(Head.code()).getLoopsInPreorder(), HasSeveral))
      break;
    DomTreeUpdater Unused(DomTreeUpdater::UpdateStrategy::Eager);
    SmallVector<BasicBlock *> Guards;
    CreateControlFlowHub(&Unused, Guards, From, To, "specc.exit");
    Head.tools().normalize(Head.code());
  }
  Head.reanalyze();
}

/// The rest of an iteration would depend on each branch around such an exit, and so follow any of
/// them into the tail.
void requireNoSideExit(LoopSlice &Head) {
  const LoopInfo &Loops = Head.tools().get<LoopAnalysis>(Head.code());
  const DominatorTree &Dominators = Head.tools().get<DominatorTreeAnalysis>(Head.code());
  DenseSet<const Instruction *> Aside;
  for (const Loop *Outermost : Loops)
    for (const BasicBlock *Part : Outermost->blocks())
      if (const BasicBlock *Latch = Outermost->getLoopLatch();
          Latch && Loops.getLoopFor(Part) == Outermost && !Dominators.dominates(Part, Latch))
        Aside.insert(Part->getTerminator());
  requirePause(Head.code(), [&](const Instruction &Branch) { return Aside.contains(&Branch); });
  Head.tools().normalize(Head.code());
  Head.reanalyze();
}

bool isCheap(const LoopSlice &Task, const Slice &Ordered) {
  constexpr double CostOfLogging = 2;
  Replay Parts(Task, Ordered);
  return Task.shareOf(Parts.Kept) + CostOfLogging * Task.shareOfOneCycleEach(Parts.Logged) <=
         LargestTail;
}

/// Writes each value to the log where it is defined or, in a tail, replaces it
/// with what the log holds. Returns the instructions that it adds.
Slice passThroughLog(Function &Code, ArrayRef<Instruction *> Values, bool IsTail) {
  DenseSet<const Instruction *> Old;
  for (const Instruction &Step : instructions(Code))
    Old.insert(&Step);
  IRBuilder<> Builder(&Code.front().front());
  Type *Pointer = Builder.getPtrTy();
  auto *Shared =
      cast<GlobalVariable>(Code.getParent()->getOrInsertGlobal("specc_log_cursor", Pointer));
  Shared->setDSOLocal(true);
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
    if (isa<ReturnInst>(Part.getTerminator())) {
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

Function &split(LoopSlice &Head, const Slice &Ordered) {
  Replay Parts(Head, Ordered);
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
  for (Instruction *Added : passThroughLog(Tail, Logged.getArrayRef(), true))
    markUntracked(*Added);
  for (Instruction *Step : Logged)
    Step->eraseFromParent();

  keepOnly(Head.code(), [&](Instruction *Step) { return !Ordered.contains(Step); });
  for (Instruction *Added : passThroughLog(Head.code(), Parts.Logged.getArrayRef(), false))
    markUntracked(*Added);
  return Tail;
}

} // namespace

Function *splitOffTail(LoopSlice &Head, std::vector<LoopCarriedDependence> &Dependences) {
  // Footprints do not show the library setting `errno`. If the loop itself leaves that alone, only
  // the last value counts, and the gate checks that the parts agree on it.
  if (Head.region().touches(HiddenState::Errno))
    return nullptr;
  if (none_of(Dependences,
              [](const LoopCarriedDependence &Each) { return Each.How == Treatment::Speculated; }))
    return nullptr;
  requireNoSideExit(Head);
  readScratchEarly(Head, Dependences);
  mergeInnerExits(Head);
  OrderedPart Finder(Head);
  Places Memory;
  Slice Ordered;
  std::vector<LoopCarriedDependence *> Taken;
  size_t Attempts = 0;
  for (LoopCarriedDependence &Candidate : Dependences) {
    if (Candidate.How != Treatment::Speculated || ++Attempts > MostAttempts)
      continue;
    Places Wider = Memory;
    append_range(Wider, Candidate.Where);
    std::optional<Slice> Part = Finder.around(Wider);
    if (!Part || !isCheap(Head, *Part))
      continue;
    Memory = std::move(Wider);
    Ordered = std::move(*Part);
    Taken.push_back(&Candidate);
  }
  if (Taken.empty())
    return nullptr;

  // The head cannot know when to take an exit that the tail decides.
  requirePause(Head.code(), [&](const Instruction &Branch) {
    return Ordered.contains(const_cast<Instruction *>(&Branch)) && Finder.leavesLoop(Branch);
  });
  Head.tools().normalize(Head.code());
  Head.reanalyze();
  OrderedPart Remaining(Head);
  std::optional<Slice> Final = Remaining.around(Memory);
  if (!Final || !isCheap(Head, *Final) || any_of(*Final, [&](const Instruction *Step) {
        return isa<ReturnInst>(Step) || Remaining.leavesLoop(*Step);
      }))
    return nullptr;
  for (LoopCarriedDependence *Each : Taken)
    Each->How = Treatment::Tail;
  return &split(Head, *Final);
}

} // namespace specc
