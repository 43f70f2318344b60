#include "Outline/Inliner.h"

#include "Analysis/Footprint.h"

#include <deque>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace specc {

bool Inliner::canInline(Function &Callee, const Function &Into) {
  if (Callee.isVarArg() ||
      Callee.getFnAttribute("target-features") != Into.getFnAttribute("target-features") ||
      !AttributeFuncs::areInlineCompatible(Into, Callee) || !isInlineViable(Callee).isSuccess())
    return false;
  auto [Entry, IsNew] = Recursive.try_emplace(&Callee);
  if (IsNew)
    Entry->second = any_of(reachableFrom(Callee), [&](Function *Reached) {
      return any_of(instructions(*Reached),
                    [&](const Instruction &Step) { return definedCalleeOf(Step) == &Callee; });
    });
  return !Entry->second;
}

std::vector<Function *> Inliner::inlineInto(Function &Caller, unsigned Largest,
                                            function_ref<bool(CallBase &)> Allowed) {
  constexpr unsigned LargestCaller = 1500;
  std::vector<Function *> Taken;
  std::deque<CallBase *> Calls;
  for (Instruction &Step : instructions(Caller))
    if (auto *Call = dyn_cast<CallBase>(&Step))
      Calls.push_back(Call);
  for (unsigned Size = Caller.getInstructionCount(); !Calls.empty(); Calls.pop_front()) {
    Function *Callee = Calls.front()->getCalledFunction();
    if (!Callee || Callee->isDeclarationForLinker() || Callee->getInstructionCount() > Largest ||
        Size + Callee->getInstructionCount() > LargestCaller || !Allowed(*Calls.front()) ||
        !canInline(*Callee, Caller))
      continue;
    InlineFunctionInfo Inlined;
    if (InlineFunction(*Calls.front(), Inlined, true).isSuccess()) {
      Size += Callee->getInstructionCount();
      Taken.push_back(Callee);
    }
    append_range(Calls, Inlined.InlinedCallSites);
  }
  Tools.changed(Caller);
  return Taken;
}

} // namespace specc
