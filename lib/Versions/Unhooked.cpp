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

uint64_t frameSizeOf(const Function &Code) {
  uint64_t Size = 0;
  for (const Instruction &Step : instructions(Code))
    if (const auto *Local = dyn_cast<AllocaInst>(&Step))
      Size +=
          Local->getAllocationSize(Code.getDataLayout()).value_or(TypeSize::getFixed(UINT32_MAX));
  return Size;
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
  // An inlined frame lasts through the caller's other calls, and each level of a recursion has it.
  uint64_t Room = IsTask ? 1024 : 0;
  Calls.inlineInto(
      Copy, IsTask ? Inliner::LargestInlined : Inliner::LargestHelper, [&](CallBase &Call) {
        const Function &Callee = *Call.getCalledFunction();
        return Finished.contains(&Callee) && !editsStreams(Callee) && frameSizeOf(Callee) <= Room;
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
