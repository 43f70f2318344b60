#include "Outline/StageDependences.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace specc {
namespace {

uint64_t bit(unsigned Number) { return uint64_t(1) << Number; }

struct Contents {
  Footprint Memory;
  DenseSet<const Value *> Defined;
  DenseSet<const Value *> Used;
};

uint64_t hintedSuccessors(const Sequence &Found, BasicBlock *Marked) {
  uint64_t Mask = 0;
  SetVector<BasicBlock *> Reached;
  Reached.insert(Marked);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (BasicBlock *To : successors(Reached[Next])) {
      if (std::optional<unsigned> Number = Found.numberOf(To))
        Mask |= bit(*Number);
      else
        Reached.insert(To);
    }
  return Mask;
}

Contents survey(const Sequence &Found, unsigned Stage, Footprints &Effects, specc_stage &Facts) {
  Contents Held;
  std::vector<BasicBlock *> Parts = Found.blocksOf(Stage);
  for (BasicBlock *Part : Parts)
    for (Instruction &Step : *Part) {
      Held.Memory.add(Effects.of(Step));
      Held.Defined.insert(&Step);
      auto *Join = dyn_cast<PHINode>(&Step);
      for (const Use &Operand : Step.operands())
        if (!Join || is_contained(Parts, Join->getIncomingBlock(Operand)))
          Held.Used.insert(Operand);
      if (isCallTo(Step, "specc_mark_hint"))
        Facts.hinted |= hintedSuccessors(Found, Part);
      Facts.refines |= isCallTo(Step, "specc_refine") ? 1 : 0;
    }
  set_subtract(Held.Used, Held.Defined);

  Facts.heavy = Found.Cuts[Stage].Heavy ? 1 : 0;
  Facts.successors = Found.successorsOf(Stage);
  for (unsigned Next = 0; Next < Found.StageCount; ++Next)
    Facts.guesses |= Found.Cuts[Next].Guess ? Facts.successors & bit(Next) : 0;
  Facts.successors &= ~Facts.guesses;
  return Held;
}

/// One function on other arguments, as in the halves of a recursion. The analysis
/// cannot tell their data apart, but they are likely to be.
bool workAlike(const Cut &One, const Cut &Other) {
  auto Same = [](const Use &Left, const Use &Right) {
    const auto *Computed = dyn_cast<Instruction>(Left);
    return Left == Right || (Computed && isa<Instruction>(Right) &&
                             Computed->isIdenticalTo(cast<Instruction>(Right)));
  };
  return One.Call && Other.Call && One.Call->getCalledOperand() == Other.Call->getCalledOperand() &&
         !std::ranges::equal(One.Call->args(), Other.Call->args(), Same);
}

uint64_t listOf(const Cut &Subject, unsigned Which) {
  return Subject.Task ? cast<ConstantInt>(Subject.Task->getArgOperand(Which))->getZExtValue() : 0;
}

bool sharesHiddenState(const Footprint &Earlier, const Footprint &Later) {
  return any_of(Later.Reads, [&](const Place &Each) {
    return Each.Object != Unknown && Each.Object <= objectOf(HiddenState::Input) &&
           is_contained(Earlier.Writes, Each);
  });
}

/// Adds to each mask the masks of its members.
void close(std::vector<uint64_t> &Masks) {
  for (size_t Via = 0; Via < Masks.size(); ++Via)
    for (uint64_t &Mask : Masks)
      Mask |= (Mask & bit(Via)) != 0 ? Masks[Via] : 0;
}

} // namespace

std::optional<std::vector<specc_stage>> relateStages(const Sequence &Found, Footprints &Effects) {
  std::vector<specc_stage> Stages(Found.StageCount);
  std::vector<Contents> Held;
  std::vector<uint64_t> Later;
  bool Guided = false;
  for (auto [Number, Facts] : enumerate(Stages)) {
    Held.push_back(survey(Found, Number, Effects, Facts));
    Later.push_back(Facts.successors | Facts.guesses);
    Guided |= Facts.guesses != 0 || Facts.refines != 0 || Found.Cuts[Number].Task;
  }
  close(Later);

  std::vector<uint64_t> Needs(Stages.size());
  for (auto [Second, Facts] : enumerate(Stages)) {
    for (unsigned First = 0; First < Stages.size(); ++First) {
      if ((Later[First] & bit(Second)) == 0)
        continue;
      const Cut &One = Found.Cuts[First];
      const Cut &Other = Found.Cuts[Second];
      bool ByValue = !set_intersection(Held[Second].Used, Held[First].Defined).empty();
      bool InMemory = Effects.overlap(Held[First].Memory.Writes, Held[Second].Memory.Reads);
      bool Certain =
          ByValue || (InMemory && (!workAlike(One, Other) ||
                                   sharesHiddenState(Held[First].Memory, Held[Second].Memory)));
      if ((listOf(One, 0) | listOf(One, 1)) != 0 && (listOf(Other, 0) | listOf(Other, 1)) != 0)
        Certain = (listOf(One, 1) & listOf(Other, 0)) != 0;
      Facts.needs |= Certain ? bit(First) : 0;
      Facts.may_need |= Certain || ByValue || InMemory ? bit(First) : 0;
    }
    Needs[Second] = Facts.needs;
  }
  close(Needs);

  for (unsigned First = 0; First < Stages.size(); ++First)
    for (unsigned Second = 0; Second < Stages.size(); ++Second)
      if (Stages[First].heavy != 0 && Stages[Second].heavy != 0 &&
          (Later[First] & bit(Second)) != 0 && (Guided || (Needs[Second] & bit(First)) == 0))
        return Stages;
  return std::nullopt;
}

} // namespace specc
