#include "Outline/ThreadLocals.h"

#include "IR/FunctionEditor.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace specc {
namespace {

/// A last variable that fills a page makes the executable's block of thread-locals begin and end
/// with one. The loader would put a library's variables into any gap.
void padThreadLocals(Module &Code) {
  constexpr StringRef Name = "specc_thread_padding";
  constexpr unsigned Page = 4096;
  if (Code.getNamedGlobal(Name))
    return;
  auto *Bytes = ArrayType::get(Type::getInt8Ty(Code.getContext()), Page);
  auto *Padding = new GlobalVariable(Code, Bytes, false, GlobalValue::InternalLinkage,
                                     Constant::getNullValue(Bytes), Name, nullptr,
                                     GlobalValue::LocalExecTLSModel);
  Padding->setAlignment(Align(Page));
  appendToUsed(Code, Padding);
}

} // namespace

std::optional<std::string> obstacleToThreadLocal(const CallBase &Address) {
  const auto *Variable = cast<GlobalValue>(Address.getArgOperand(0));
  if (!Variable->isDeclarationForLinker())
    return std::nullopt;
  return "uses another library's thread-local '" + Variable->getName().str() + "'";
}

void useMastersThreadLocal(CallInst &Address) {
  if (obstacleToThreadLocal(Address))
    return;
  padThreadLocals(*Address.getModule());
  IRBuilder<> Builder(Address.getNextNode());
  CallInst *Masters = callRuntime(Builder, "specc_thread_local", Address.getType(), &Address);
  Masters->setDoesNotAccessMemory();
  Masters->addFnAttr(Attribute::WillReturn);
  Address.replaceUsesWithIf(Masters, [&](const Use &Each) { return Each.getUser() != Masters; });
}

} // namespace specc
