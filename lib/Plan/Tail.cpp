#include "Plan/Tail.h"

#include "Plan/EarlyReads.h"

#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time.
constexpr double LargestTail = 0.35;
constexpr size_t MostAttempts = 24;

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

/// What lies in inner loops with no trip count, such as the walk along a hash chain.
Slice withinSearches(const LoopSlice &Head, const Slice &Part) {
  const LoopInfo &Loops = Head.tools().get<LoopAnalysis>(Head.code());
  auto &Evolution = Head.tools().get<ScalarEvolutionAnalysis>(Head.code());
  Slice Found;
  for (Instruction *Step : Part)
    for (const Loop *Around = Loops.getLoopFor(Step->getParent()); Around && !Around->isOutermost();
         Around = Around->getParentLoop())
      if (isa<SCEVCouldNotCompute>(Evolution.getSymbolicMaxBackedgeTakenCount(Around)))
        Found.insert(Step);
  return Found;
}

/// The runtime drops a tail that proves costly. So the last resort may hope that its searches end
/// at once.
bool isCheap(const LoopSlice &Head, const Slice &Ordered, bool IsLastResort) {
  Replay Parts(Head, Ordered);
  double Spared = IsLastResort
                      ? Head.shareOf(withinSearches(Head, Parts.Kept)) * (1 - 1 / Costs::UsualTrips)
                      : 0;
  return Parts.shareOf(Head) - Spared <= LargestTail * (1 - Spared);
}

} // namespace

std::optional<TailPlan> planTail(Region &Subject, FunctionEditor &Tools, Costs &Prices,
                                 MutableArrayRef<LoopCarriedDependence> Dependences,
                                 Handover Allowed) {
  bool HandsOver = Allowed != Handover::Nothing;
  // Footprints do not show the library setting `errno`. If the loop itself leaves that alone, only
  // the last value counts, and the gate checks that the parts agree on it.
  if (Subject.touches(HiddenState::Errno))
    return std::nullopt;
  if (none_of(Dependences,
              [](const LoopCarriedDependence &Each) { return Each.How == Treatment::Speculated; }))
    return std::nullopt;
  auto Copy = std::make_unique<LoopSlice>(Subject, Tools, Prices);
  LoopSlice &Head = *Copy;
  requireNoSideExit(Head);
  readScratchEarly(Head, Dependences);
  mergeInnerExits(Head);
  OrderedPart Finder(Head, Allowed);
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
    if (!Part || !isCheap(Head, *Part, HandsOver))
      continue;
    Memory = std::move(Wider);
    Ordered = std::move(*Part);
    Taken.push_back(&Candidate);
  }
  if (Taken.empty())
    return std::nullopt;

  // The head cannot know when to take an exit that the tail decides.
  requirePause(Head.code(), [&](const Instruction &Branch) {
    return Ordered.contains(const_cast<Instruction *>(&Branch)) && Finder.leavesLoop(Branch);
  });
  Head.tools().normalize(Head.code());
  Head.reanalyze();
  OrderedPart Remaining(Head, Allowed);
  std::optional<Slice> Final = Remaining.around(Memory);
  if (!Final || !isCheap(Head, *Final, HandsOver) || any_of(*Final, [&](const Instruction *Step) {
        return isa<ReturnInst>(Step) || Remaining.leavesLoop(*Step);
      }))
    return std::nullopt;
  for (LoopCarriedDependence *Each : Taken)
    Each->How = Treatment::Tail;
  Slice Passed = Remaining.handedOver();
  return TailPlan{std::move(Copy), std::move(*Final), Passed,
                  Passed.empty() ? Handover::Nothing : Allowed};
}

} // namespace specc
