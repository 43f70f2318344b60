// A pass that is a function.
#ifndef SPECC_IR_STEP_H
#define SPECC_IR_STEP_H

#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include <functional>

namespace specc {

struct Step : llvm::PassInfoMixin<Step> {
  std::function<void(llvm::Module &, llvm::FunctionAnalysisManager &)> Body;

  explicit Step(decltype(Body) Body) : Body(std::move(Body)) {}

  llvm::PreservedAnalyses run(llvm::Module &Code, llvm::ModuleAnalysisManager &Analyses) const {
    Body(Code, Analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(Code).getManager());
    llvm::PreservedAnalyses Nothing;
    Nothing.abandon<llvm::GlobalsAA>();
    return Nothing;
  }
  static bool isRequired() { return true; }
};

} // namespace specc

#endif
