#include "Versions/Unhooked.h"

#include "Analysis/Facts.h"
#include "Hooks/Hooks.h"
#include "Outline/Settling.h"
#include "Outline/TaskBody.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

/// Assembly may define labels, and some built-ins tell one function or frame from another.
bool belongsToItsFunction(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  return Call && (Call->isInlineAsm() || Call->hasFnAttr(Attribute::ReturnsTwice) ||
                  (isa<IntrinsicInst>(Call) && obstacleIn(Step) &&
                   Call->getIntrinsicID() != Intrinsic::threadlocal_address));
}

bool canCopy(const Function &Code) {
  return Code.hasExactDefinition() && !Code.hasSection() && !Code.hasFnAttribute(MasterOnlyMark) &&
         none_of(Code, [](const BasicBlock &Part) { return Part.hasAddressTaken(); }) &&
         none_of(instructions(Code), belongsToItsFunction);
}

} // namespace

bool reachesHook(Function &Code) {
  return any_of(reachableFrom(Code), [](const Function *Each) {
    return any_of(instructions(*Each),
                  [](const Instruction &Step) { return enteredBlock(Step).has_value(); });
  });
}

void UnhookedCopies::unhook(Function &Copy) {
  removeHooks(Copy, [](unsigned) { return true; });
  settle(Copy);
  for (Instruction &Step : instructions(Copy))
    if (auto *Call = dyn_cast<CallInst>(&Step); Call && Call->getCalledFunction())
      Call->setCalledOperand(&calleeFor(*Call->getCalledFunction()));
}

void UnhookedCopies::optimize(Function &Copy, bool IsTask) {
  Calls.inlineInto(Copy, IsTask ? Inliner::LargestInlined : Inliner::LargestHelper,
                   [&](CallBase &Call) {
                     const Function &Callee = *Call.getCalledFunction();
                     // A recursion must need no more stack than it did.
                     return Finished.contains(&Callee) && !editsStreams(Callee) &&
                            (IsTask || none_of(instructions(Callee), IsaPred<AllocaInst>));
                   });
  separateObjects(Copy);
  Tools.simplify(Copy);
}

Function &UnhookedCopies::calleeFor(Function &Original) {
  if (auto [Known, IsNew] = Callees.try_emplace(&Original, &Original); !IsNew)
    return *Known->second;
  if (!canCopy(Original) ||
      (Original.getInstructionCount() > Inliner::LargestInlined && !reachesHook(Original)))
    return Original;
  Function &Copy = Tools.copy(Original, Original.getName() + ".unhooked");
  Callees[&Original] = &Copy;
  unhook(Copy);
  optimize(Copy, false);
  Finished.insert(&Copy);
  return Copy;
}

Function *UnhookedCopies::of(Function &Native) {
  if (!canCopy(Native))
    return nullptr;
  Function &Copy = Tools.copy(Native, "specc.unhooked");
  unhook(Copy);
  optimize(Copy, true);
  return &Copy;
}

} // namespace specc
