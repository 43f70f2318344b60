#include "Plan/DependenceGraph.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {

void DependenceGraph::connect(FunctionEditor &Tools, Costs &Prices) {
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

const Footprint &DependenceGraph::footprintOf(const Instruction *Step) const {
  static const Footprint Nothing;
  auto Found = Touched.find(Step);
  return Found == Touched.end() ? Nothing : (*Found).second;
}

std::vector<Instruction *> DependenceGraph::accesses() const {
  std::vector<Instruction *> All = instructionsOf(*Code);
  std::erase_if(All, [&](Instruction *Step) { return Touched.count(Step) == 0; });
  return All;
}

std::vector<Instruction *> DependenceGraph::writersOf(const Places &Where) const {
  std::vector<Instruction *> All = accesses();
  std::erase_if(All, [&](Instruction *Step) {
    return !Subject.effects().overlap(Where, footprintOf(Step).Writes);
  });
  return All;
}

ArrayRef<Instruction *> DependenceGraph::branchesControlling(const BasicBlock *Part) const {
  auto Found = Controllers.find(Part);
  return Found == Controllers.end() ? ArrayRef<Instruction *>() : Found->second;
}

ArrayRef<BasicBlock *> DependenceGraph::blocksControlledBy(const Instruction *Branch) const {
  auto Found = Controlled.find(Branch);
  return Found == Controlled.end() ? ArrayRef<BasicBlock *>() : Found->second;
}

void DependenceGraph::closeBackward(Slice &Needed) const {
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

double DependenceGraph::shareOf(const Slice &Part) const {
  double Cost = 0;
  for (const Instruction *Step : Part)
    Cost += CostOf.lookup(Step);
  return Cost / TotalCost;
}

double DependenceGraph::shareOfOneCycleEach(const Slice &Part) const {
  double Cost = 0;
  for (const Instruction *Step : Part) // A terminator costs one cycle.
    Cost += CostOf.lookup(Step->getParent()->getTerminator());
  return Cost / TotalCost;
}

} // namespace specc
