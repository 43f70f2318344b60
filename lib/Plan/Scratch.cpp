#include "Plan/Scratch.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace specc {
namespace {

/// Reverse postorder, with all of a loop before what follows it.
std::vector<BasicBlock *> inRunningOrder(Function &Code, const LoopInfo &Loops) {
  std::vector<BasicBlock *> Finished;
  SmallPtrSet<const BasicBlock *, 32> Seen{&Code.front()};
  for (std::vector Path{&Code.front()}; !Path.empty();) {
    BasicBlock *Next = nullptr;
    for (BasicBlock *To : successors(Path.back()))
      if (!Seen.contains(To) && (!Next || Loops.getLoopDepth(To) < Loops.getLoopDepth(Next)))
        Next = To;
    if (Next) {
      Seen.insert(Path.emplace_back(Next));
    } else {
      Finished.push_back(Path.back());
      Path.pop_back();
    }
  }
  std::ranges::reverse(Finished);
  return Finished;
}

} // namespace

ScratchFinder::ScratchFinder(const Region &Subject, FunctionEditor &Tools)
    : Subject(Subject), Tools(Tools) {
  walk(Subject.task(), -1);
}

/// `Depth`: how many inner loops lie around the call.
void ScratchFinder::walk(Function &Code, int Depth) {
  if (!Walked.insert(&Code).second)
    return;
  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Code);
  for (BasicBlock *Part : inRunningOrder(Code, Loops))
    for (Instruction &Step : *Part) {
      int Here = Depth + int(Loops.getLoopDepth(Part));
      if (Footprint Own = Subject.effects().ownOf(Step); !Own.empty())
        Accesses.push_back({&Step, std::move(Own), Here > 0 || isa<CallBase>(Step)});
      if (Function *Callee = definedCalleeOf(Step))
        walk(*Callee, Here);
    }
}

bool ScratchFinder::isScratch(const Places &Where) const {
  auto FirstOf = [&](Places Footprint::*Set) {
    return find_if(Accesses, [&](const Access &Each) {
      return Subject.effects().overlap(Where, Each.Own.*Set);
    });
  };
  auto Write = FirstOf(&Footprint::Writes);
  auto Read = FirstOf(&Footprint::Reads);
  if (Write >= Read || Read == Accesses.end())
    return false;
  if (Write->Repeats)
    return true;
  // One element at a changing place, as in a ring, leaves the others as they were.
  Function &Code = *Write->Step->getFunction();
  return Write->Own.Writes.front().Bytes.At.Stride == 0 &&
         (&Code != Read->Step->getFunction() ||
          Tools.get<DominatorTreeAnalysis>(Code).dominates(Write->Step, Read->Step));
}

} // namespace specc
