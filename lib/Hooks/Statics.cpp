#include "Hooks/Statics.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace specc {

void mergeStatics(Module &Code) {
  GlobalVariable *Annotations = Code.getNamedGlobal("llvm.global.annotations");
  if (!Annotations)
    return;
  MapVector<StringRef, std::vector<GlobalVariable *>> Copies;
  std::vector<Constant *> Others;
  auto *All = cast<ConstantArray>(Annotations->getInitializer());
  for (Value *Each : All->operands()) {
    auto *Entry = cast<ConstantStruct>(Each);
    if (StringRef Text;
        getConstantStringInfo(Entry->getOperand(1), Text) && Text.starts_with("specc static "))
      Copies[Text].push_back(cast<GlobalVariable>(Entry->getOperand(0)->stripPointerCasts()));
    else
      Others.push_back(Entry);
  }
  if (!Others.empty()) {
    ArrayType *Type = ArrayType::get(All->getType()->getElementType(), Others.size());
    auto *Rest = new GlobalVariable(Code, Type, false, Annotations->getLinkage(),
                                    ConstantArray::get(Type, Others));
    Rest->setSection(Annotations->getSection());
    Rest->takeName(Annotations);
  }
  Annotations->eraseFromParent();

  for (auto &[Number, Same] : Copies) {
    // The original comes first, for the sake of its name and its debug information.
    std::ranges::stable_partition(
        Same, [](const GlobalVariable *Each) { return !Each->getName().starts_with("specc_"); });
    for (GlobalVariable *Each : Same)
      Each->removeDeadConstantUsers();
    for (GlobalVariable *Copy : drop_begin(Same)) {
      Copy->replaceAllUsesWith(Same.front());
      Copy->eraseFromParent();
    }
  }
}

} // namespace specc
