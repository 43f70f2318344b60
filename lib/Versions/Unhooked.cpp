#include "Versions/Unhooked.h"

#include "Analysis/Footprint.h"
#include "Hooks/Hooks.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// Labels, in C or in assembly, belong to one function.
bool canCopy(const Function &Code) {
  return Code.hasExactDefinition() && !Code.hasSection() &&
         none_of(Code, [](const BasicBlock &Part) { return Part.hasAddressTaken(); }) &&
         none_of(instructions(Code), [](const Instruction &Step) {
           return isa<CallBase>(Step) && cast<CallBase>(Step).isInlineAsm();
         });
}

bool reachesHook(Function &Code) {
  return any_of(reachableFrom(Code), [](const Function *Each) {
    return any_of(instructions(*Each),
                  [](const Instruction &Step) { return enteredBlock(Step).has_value(); });
  });
}

} // namespace

Function *UnhookedCopies::of(Function &Original) {
  if (auto [Known, IsNew] = Copies.try_emplace(&Original); !IsNew)
    return Known->second;
  if (!canCopy(Original) || !reachesHook(Original))
    return nullptr;
  Function &Copy = Tools.copy(Original, Original.getName() + ".unhooked");
  Copies[&Original] = &Copy;
  if (removeHooks(Copy, [](unsigned) { return true; }))
    Tools.simplify(Copy);
  for (Instruction &Step : instructions(Copy))
    if (auto *Call = dyn_cast<CallInst>(&Step); Call && Call->getCalledFunction())
      if (Function *Callee = of(*Call->getCalledFunction()))
        Call->setCalledOperand(Callee);
  Tools.changed(Copy);
  return &Copy;
}

} // namespace specc
