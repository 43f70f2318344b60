#include "Driver/Boundaries.h"

#include "Analysis/Library.h"
#include "IR/Step.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef TwinSuffix = ".specc.twin";
/// An attribute of a call to a function that its file only declares.
constexpr StringRef CrossingMark = "specc-crossing";

/// IPSCCP, which comes next, would give a caller the constant that its callee returns.
void hideCallees(Module &Code) {
  for (Function &Callee : Code) {
    Type *Result = Callee.getReturnType();
    // The optimizer knows a function of the C library by its name, wherever it is defined.
    if (Callee.isDeclarationForLinker() || Callee.hasLocalLinkage() || Result->isVoidTy() ||
        findLibraryFunction(Callee.getName()))
      continue;
    for (Use &Each : make_early_inc_range(Callee.uses()))
      if (auto *Call = dyn_cast<CallInst>(Each.getUser());
          Call && Call->isCallee(&Each) && Call->hasFnAttr(CrossingMark)) {
        auto *Twin = cast<Function>(Code.getOrInsertFunction((Callee.getName() + TwinSuffix).str(),
                                                             Callee.getFunctionType())
                                        .getCallee());
        Twin->setCallingConv(Callee.getCallingConv());
        Each.set(Twin);
      }
  }
}

/// It first runs between IPSCCP and the making of the call graph.
struct RevealCallees : PassInfoMixin<RevealCallees> {
  static PreservedAnalyses run(Function &Code, FunctionAnalysisManager &) {
    bool Changed = false;
    for (Instruction &Each : instructions(Code))
      if (auto *Call = dyn_cast<CallInst>(&Each))
        if (StringRef Name = Call->getCalledOperand()->getName(); Name.consume_back(TwinSuffix)) {
          Call->setCalledOperand(Code.getParent()->getFunction(Name));
          Changed = true;
        }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

} // namespace

void markBoundary(Module &Code) {
  for (Function &Caller : Code)
    for (Instruction &Each : instructions(Caller))
      if (auto *Call = dyn_cast<CallInst>(&Each))
        if (const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
            Callee && Callee->isDeclaration() && !Callee->isIntrinsic()) {
          Call->setIsNoInline();
          Call->addFnAttr(Attribute::get(Code.getContext(), CrossingMark));
        }
  for (GlobalVariable &Each : Code.globals())
    if (Each.isDeclaration() && Each.isConstant() && Each.hasExternalLinkage())
      Each.setName(Each.getName() + TwinSuffix);
}

void joinConstants(Module &Merged, bool OnlyNeedless) {
  for (GlobalVariable &Twin : make_early_inc_range(Merged.globals())) {
    if (!Twin.getName().ends_with(TwinSuffix))
      continue;
    std::string Name = Twin.getName().drop_back(TwinSuffix.size()).str();
    GlobalValue *Real = Merged.getNamedValue(Name);
    if (!Real || Real->hasLocalLinkage()) { // It is defined outside the module.
      if (Real)
        Real->setName(Name + ".local");
      Twin.setName(Name);
      continue;
    }
    auto *Variable = dyn_cast<GlobalVariable>(Real);
    bool HoldsNumbers = Variable && Variable->isConstant() && Variable->hasInitializer() &&
                        !Variable->getInitializer()->needsRelocation();
    if (HoldsNumbers && OnlyNeedless) {
      Twin.setUnnamedAddr(GlobalValue::UnnamedAddr::Global); // It may equal another address.
      continue;
    }
    if (HoldsNumbers) // By now its own file has folded what it would.
      Variable->setExternallyInitialized(true);
    if (Real->hasExternalWeakLinkage())
      Real->setLinkage(GlobalValue::ExternalLinkage);
    Twin.replaceAllUsesWith(Real);
    Twin.eraseFromParent();
  }
}

void addPassesBeforeLowering(PassBuilder &Builder) {
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(RevealCallees()); });
  Builder.registerOptimizerEarlyEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(
        Step([](Module &Code, FunctionAnalysisManager &) { joinConstants(Code, false); }));
  });
}

void addPassesAfterLowering(PassBuilder &Builder) {
  Builder.registerPipelineEarlySimplificationEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(Step([](Module &Code, FunctionAnalysisManager &) { hideCallees(Code); }));
      });
}

} // namespace specc
