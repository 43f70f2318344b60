#include "Plan/Proofs/Strands.h"

#include "IR/Exits.h"
#include "Plan/Proofs/InPlace.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// A stretch of the iteration, by the numbers of its first and last part.
struct Stretch {
  unsigned First = 0;
  unsigned Last = 0;
  Slice Steps;
  bool HasLoop = false;
};

/// Each outermost loop is one part, and so is each instruction outside them.
DenseMap<const Instruction *, unsigned> numberParts(ReversePostOrderTraversal<Function *> &Order,
                                                    const LoopInfo &Loops) {
  DenseMap<const Instruction *, unsigned> Numbers;
  unsigned Count = 0;
  for (BasicBlock *Part : Order)
    for (Instruction &Step : *Part) {
      const Loop *Around = Loops.getLoopFor(Part);
      const Instruction *First = Around ? &Around->getOutermostLoop()->getHeader()->front() : &Step;
      unsigned Number = First == &Step ? Count++ : Numbers.lookup(First);
      Numbers[&Step] = Number;
    }
  return Numbers;
}

} // namespace

bool maySetErrno(const Instruction &Step) {
  auto Sets = [](const Instruction &Each) {
    return isa<CallBase>(Each) && libraryCalleeOf(cast<CallBase>(Each)) && Each.mayWriteToMemory();
  };
  Function *Callee = definedCalleeOf(Step);
  return Sets(Step) || (Callee && any_of(reachableFrom(*Callee), [&](const Function *Each) {
                          return any_of(instructions(*Each), Sets);
                        }));
}

bool isPinned(const Instruction &Step, const LoopSlice &Code) {
  const Footprint &Touched = Code.footprintOf(&Step);
  return isContended(Touched.Reads, Code.region()) || isContended(Touched.Writes, Code.region()) ||
         maySetErrno(Step);
}

std::vector<const SCEV *> sideExitsOf(const Loop &Along, ScalarEvolution &Evolution) {
  std::vector<const SCEV *> Firsts;
  for (BasicBlock *Part : Along.blocks()) {
    if (Part == Along.getLoopLatch() || !Along.isLoopExiting(Part))
      continue;
    auto *Branch = dyn_cast<BranchInst>(Part->getTerminator());
    Firsts.push_back(
        Branch ? Evolution
                     .computeExitLimitFromCond(&Along, Branch->getCondition(),
                                               !Along.contains(Branch->getSuccessor(0)), false)
                     .ExactNotTaken
               : Evolution.getCouldNotCompute());
  }
  return Firsts;
}

bool Strands::isKnownAhead(const Slice &Steps) const {
  Slice Sources = Steps;
  Head.closeBackward(Sources);
  return none_of(Sources, [&](const Instruction *Step) { return Pinned.contains(Step); });
}

bool Strands::isKnownAhead(Value *Node) const {
  Slice One;
  if (auto *Step = dyn_cast<Instruction>(Node))
    One.insert(Step);
  return isKnownAhead(One);
}

bool Strands::isKnownAhead(const SCEV *Term) const {
  return !isa<SCEVCouldNotCompute>(Term) && !SCEVExprContains(Term, [&](const SCEV *Part) {
    return isa<SCEVUnknown>(Part) && !isKnownAhead(cast<SCEVUnknown>(Part)->getValue());
  });
}

/// The costliest loop for which the inspector can tell whether it runs, and how often.
BasicBlock *Strands::headerFor(const Slice &Steps, double &Share) const {
  auto &Evolution = Head.tools().get<ScalarEvolutionAnalysis>(Head.code());
  BasicBlock *Best = nullptr;
  for (const Loop *Each : Head.tools().get<LoopAnalysis>(Head.code())) {
    SmallVector<const SCEVPredicate *, 4> Provided;
    BasicBlock *Latch = Each->getLoopLatch();
    if (!Latch || !Each->isLoopExiting(Latch) || !isa<BranchInst>(Latch->getTerminator()) ||
        !Steps.contains(Latch->getTerminator()) || !Each->getLoopPreheader() ||
        !isKnownAhead(Each->getExitingBlock()
                          ? Evolution.getPredicatedBackedgeTakenCount(Each, Provided)
                          : Evolution.getExitCount(Each, Latch)) ||
        !all_of(sideExitsOf(*Each, Evolution),
                [&](const SCEV *First) { return isKnownAhead(First); }) ||
        !isKnownAhead(Each->getLoopPreheader()->getTerminator()))
      continue;
    Slice Inside = Steps;
    Inside.remove_if([&](Instruction *Step) { return !Each->contains(Step); });
    if (Head.shareOf(Inside) > Share) {
      Share = Head.shareOf(Inside);
      Best = Each->getHeader();
    }
  }
  return Best;
}

Strands::Strands(LoopSlice &Head, const Slice &Logs) : Head(Head) {
  const LoopInfo &Loops = Head.tools().get<LoopAnalysis>(Head.code());
  ReversePostOrderTraversal<Function *> Order(&Head.code());
  if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    return;
  Slice Effects = Logs;
  for (Instruction &Step : instructions(Head.code())) {
    if (!isPinned(Step, Head))
      continue;
    Footprint Own = Head.footprintOf(&Step);
    Footprint &Shared = Pinned[&Step] = Own;
    for (Places Footprint::*Kind : {&Footprint::Reads, &Footprint::Writes}) {
      erase_if(Own.*Kind, [&](const Place &Bytes) { return isContended({Bytes}, Head.region()); });
      erase_if(Shared.*Kind,
               [&](const Place &Bytes) { return !isContended({Bytes}, Head.region()); });
    }
    Head.setFootprint(&Step, Own);
    if (!Shared.Writes.empty() || maySetErrno(Step))
      Effects.insert(&Step);
  }
  for (Instruction &Step : instructions(Head.code()))
    if (isRequirement(Step) && !isKnownAhead(&Step))
      Exits.insert(&Step);
  Effects.set_union(Exits);

  DenseMap<const Instruction *, unsigned> Parts = numberParts(Order, Loops);
  std::map<unsigned, Stretch> ByPart;
  for (Instruction *Step : Effects)
    ByPart.try_emplace(Parts[Step], Stretch{Parts[Step], Parts[Step]})
        .first->second.Steps.insert(Step);
  std::vector<Stretch> Stretches;
  for (auto &[Part, Each] : ByPart) {
    Head.closeBackward(Each.Steps);
    for (Instruction *Step : Each.Steps) {
      Each.HasLoop |= Loops.getLoopFor(Step->getParent()) != nullptr;
      if (Pinned.contains(Step)) {
        Each.First = std::min(Each.First, Parts[Step]);
        Each.Last = std::max(Each.Last, Parts[Step]);
      }
    }
    Stretches.push_back(std::move(Each));
  }

  auto JoinNeighbours = [&](auto Belongs) {
    std::vector<Stretch> Joined;
    for (Stretch &Each : Stretches)
      if (Joined.empty() || !Belongs(Joined.back(), Each)) {
        Joined.push_back(std::move(Each));
      } else {
        Joined.back().Last = std::max(Joined.back().Last, Each.Last);
        Joined.back().Steps.set_union(Each.Steps);
        Joined.back().HasLoop |= Each.HasLoop;
      }
    Stretches = std::move(Joined);
  };
  std::ranges::stable_sort(Stretches, {}, &Stretch::First);
  JoinNeighbours([](const Stretch &One, const Stretch &Next) { return Next.First <= One.Last; });
  JoinNeighbours(
      [](const Stretch &One, const Stretch &Next) { return !One.HasLoop && !Next.HasLoop; });

  double WithPositions = 0;
  for (Stretch &Each : Stretches) {
    double Share = 0;
    BasicBlock *Header = headerFor(Each.Steps, Share);
    Found.push_back({std::move(Each.Steps), Header});
    WithPositions += Share;
  }
  if (WithPositions < 0.5)
    Found.clear();
}

} // namespace specc
