#include "Outline/LibraryVariables.h"

#include "Analysis/PointsTo.h"
#include "IR/FunctionEditor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef IndirectErrnoMark = "specc.errno";

bool isAccessThrough(const Use &Pointer) {
  return isa<LoadInst>(Pointer.getUser()) ||
         (isa<StoreInst>(Pointer.getUser()) &&
          Pointer.getOperandNo() == StoreInst::getPointerOperandIndex());
}

} // namespace

void markIndirectErrno(Module &Code) {
  const Function *Location = Code.getFunction("__errno_location");
  if (!Location || all_of(Location->users(),
                          [](const User *Call) { return all_of(Call->uses(), isAccessThrough); }))
    return;
  PointsTo Pointers(Code, false);
  auto MayBeErrno = [&](const Target &Each) {
    return Pointers.maySame(Each.Object, objectOf(HiddenState::Errno));
  };
  for (Function &Each : Code)
    for (Instruction &Step : instructions(Each))
      if (const Value *Pointer = getLoadStorePointerOperand(&Step);
          Pointer && getLoadStoreType(&Step)->isIntegerTy(32) &&
          any_of(Pointers.targetsOf(Pointer), MayBeErrno))
        Step.setMetadata(IndirectErrnoMark, MDNode::get(Code.getContext(), {}));
}

void replaceLibraryVariable(Instruction &Access) {
  Value *Pointer = getLoadStorePointerOperand(&Access);
  IRBuilder<> Builder(&Access);
  if (auto *Call = dyn_cast<CallInst>(Pointer);
      Call && isCallTo(*Call, "__errno_location") && getLoadStoreType(&Access)->isIntegerTy(32)) {
    if (isa<LoadInst>(Access))
      Access.replaceAllUsesWith(callRuntime(Builder, "specc_get_errno", Access.getType(), {}));
    else
      callRuntime(Builder, "specc_set_errno", Builder.getVoidTy(), Access.getOperand(0));
    Access.eraseFromParent();
    return;
  }
  // A library call may change it at any time, so such a loop never runs in place.
  if (Access.hasMetadata(IndirectErrnoMark)) {
    if (auto *Load = dyn_cast<LoadInst>(&Access))
      Load->setVolatile(true);
    else
      cast<StoreInst>(Access).setVolatile(true);
  }
  auto *Variable = dyn_cast<GlobalVariable>(Pointer);
  if (!Variable || !Variable->isDeclaration() || !isa<LoadInst>(Access) ||
      !Access.getType()->isPointerTy())
    return;
  for (auto [Number, Name] : enumerate(StandardStreams))
    if (Variable->getName() == Name) {
      CallInst *Stream =
          callRuntime(Builder, "specc_stream", Access.getType(), Builder.getInt32(Number));
      Stream->setDoesNotAccessMemory();
      Stream->addFnAttr(Attribute::WillReturn);
      Access.replaceAllUsesWith(Stream);
      Access.eraseFromParent();
      return;
    }
}

} // namespace specc
