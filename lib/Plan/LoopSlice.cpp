#include "Plan/LoopSlice.h"

#include "IR/Exits.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

DenseMap<const BasicBlock *, unsigned> distancesToReturn(Function &Code) {
  SetVector<const BasicBlock *> Order;
  for (const BasicBlock &Part : Code)
    if (isa<ReturnInst>(Part.getTerminator()))
      Order.insert(&Part);
  DenseMap<const BasicBlock *, unsigned> Rank;
  for (unsigned Next = 0; Next < Order.size(); ++Next) {
    Rank[Order[Next]] = Next;
    for (const BasicBlock *Before : predecessors(Order[Next]))
      Order.insert(Before);
  }
  return Rank;
}

} // namespace

LoopSlice::LoopSlice(Region &Subject, FunctionEditor &Tools, Costs &Prices)
    : Subject(Subject), Tools(Tools), Prices(Prices),
      Code(&Tools.copy(Subject.task(), "specc.draft", &Copies)) {
  for (const Instruction &Step : instructions(Subject.task()))
    if (Footprint Effect = Subject.effects().of(Step); !Effect.empty())
      Touched[copyOf(&Step)] = std::move(Effect);
  reanalyze();
}

LoopSlice::~LoopSlice() {
  if (Code)
    Tools.discard(*Code);
}

void LoopSlice::reanalyze() {
  Tools.changed(*Code);
  Controllers.clear();
  Controlled.clear();
  auto &Tree = Tools.get<PostDominatorTreeAnalysis>(*Code);
  for (BasicBlock &From : *Code) {
    Instruction *Branch = From.getTerminator();
    if (Branch->getNumSuccessors() < 2)
      continue;
    const DomTreeNode *Join = Tree.getNode(&From)->getIDom();
    for (BasicBlock *To : successors(&From))
      for (const DomTreeNode *Node = Tree.getNode(To); Node && Node != Join;
           Node = Node->getIDom()) {
        Controllers[Node->getBlock()].push_back(Branch);
        Controlled[Branch].push_back(Node->getBlock());
      }
  }
  CostOf = Prices.within(*Code);
  TotalCost = 0;
  for (const Instruction &Step : instructions(*Code))
    TotalCost += CostOf[&Step];
}

void LoopSlice::assumeNoExit() {
  requirePause(*Code, [](const Instruction &) { return true; });
  Tools.normalize(*Code);
  reanalyze();
}

const Footprint &LoopSlice::footprintOf(const Instruction *Step) const {
  static const Footprint Nothing;
  auto Found = Touched.find(Step);
  return Found == Touched.end() ? Nothing : (*Found).second;
}

std::vector<Instruction *> LoopSlice::accesses() const {
  std::vector<Instruction *> All = instructionsOf(*Code);
  std::erase_if(All, [&](Instruction *Step) { return Touched.count(Step) == 0; });
  return All;
}

ArrayRef<Instruction *> LoopSlice::branchesControlling(const BasicBlock *Part) const {
  auto Found = Controllers.find(Part);
  return Found == Controllers.end() ? ArrayRef<Instruction *>() : Found->second;
}

ArrayRef<BasicBlock *> LoopSlice::blocksControlledBy(const Instruction *Branch) const {
  auto Found = Controlled.find(Branch);
  return Found == Controlled.end() ? ArrayRef<BasicBlock *>() : Found->second;
}

void LoopSlice::closeBackward(Slice &Needed) const {
  std::vector<Instruction *> Writers = accesses();
  std::erase_if(Writers, [&](Instruction *Step) { return footprintOf(Step).Writes.empty(); });
  for (size_t Next = 0; Next < Needed.size(); ++Next) {
    Instruction *Step = Needed[Next];
    for (Value *Operand : Step->operands())
      if (auto *Source = dyn_cast<Instruction>(Operand))
        Needed.insert(Source);
    if (auto *Join = dyn_cast<PHINode>(Step))
      for (BasicBlock *From : Join->blocks())
        Needed.insert(From->getTerminator());
    for (Instruction *Branch : branchesControlling(Step->getParent()))
      Needed.insert(Branch);
    if (const Places &Reads = footprintOf(Step).Reads; !Reads.empty())
      for (Instruction *Writer : Writers)
        if (Subject.effects().overlap(Reads, footprintOf(Writer).Writes))
          Needed.insert(Writer);
  }
}

double LoopSlice::shareOf(const Slice &Part) const {
  double Cost = 0;
  for (const Instruction *Step : Part)
    Cost += CostOf.lookup(Step);
  return Cost / TotalCost;
}

double LoopSlice::shareOfOneCycleEach(const Slice &Part) const {
  double Cost = 0;
  for (const Instruction *Step : Part) // A terminator costs one cycle.
    Cost += CostOf.lookup(Step->getParent()->getTerminator());
  return Cost / TotalCost;
}

void keepOnly(Function &Code, function_ref<bool(Instruction *)> Kept) {
  DenseMap<const BasicBlock *, unsigned> Rank = distancesToReturn(Code);
  std::vector<Instruction *> Dropped = instructionsOf(Code);
  std::erase_if(Dropped, Kept);
  for (Instruction *Step : Dropped) {
    BasicBlock *From = Step->getParent();
    if (!Step->isTerminator()) {
      Step->replaceAllUsesWith(PoisonValue::get(Step->getType()));
    } else if (isa<ReturnInst>(Step)) {
      IRBuilder<>(Step).CreateRet(ConstantInt::get(Code.getReturnType(), SPECC_UNFINISHED));
    } else {
      SmallVector<BasicBlock *> Others(successors(From));
      BasicBlock **Nearest = std::ranges::min_element(
          Others, {}, [&](const BasicBlock *To) { return Rank.lookup(To); });
      IRBuilder<>(Step).CreateBr(*Nearest);
      Others.erase(Nearest);
      for (BasicBlock *To : Others)
        for (PHINode &Join : To->phis())
          Join.removeIncomingValue(From, false);
    }
    Step->eraseFromParent();
  }
  EliminateUnreachableBlocks(Code, nullptr, true);
}

} // namespace specc
