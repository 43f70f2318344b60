#include "Lower/Lower.h"

#include "Analysis/Exposure.h"
#include "Hooks/Choices.h"
#include "Hooks/DeadOutputs.h"
#include "Hooks/Hooks.h"
#include "Hooks/Wrappers.h"
#include "IR/Check.h"
#include "IR/Step.h"
#include "Lower/Budget.h"
#include "Lower/Planner.h"
#include "Lower/Sequences.h"
#include "Outline/Settling.h"
#include "Outline/TaskBody.h"

#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace specc {
namespace {

/// What the passes share.
struct Job {
  PassBuilder &Builder;
  Program &Whole;
  bool OpenWorld;
  double Effort;
  Rehearsal Unhooked;

  void prepare(Module &Code, FunctionAnalysisManager &Analyses, OptimizationLevel Level);
  void lower(Module &Code, FunctionAnalysisManager &Analyses);
  void noteUnhooked(ArrayRef<unsigned> Blocks, Reason Why) {
    for (Block *Each : Blocks.empty() ? std::vector<Block *>() : Whole.hooked())
      if (is_contained(Blocks, Each->Id))
        Each->Unhooked = Why;
  }
  void check(const Module &Code, const char *After) const {
    if (Whole.ChecksEachStep)
      requireValid(Code, After);
  }
};

void Job::prepare(Module &Code, FunctionAnalysisManager &Analyses, OptimizationLevel Level) {
  if (Unhooked.isRunning())
    return;
  FunctionEditor Tools(Builder, Analyses, Whole.ChecksEachStep);
  Unhooked.run(Code, Whole, Builder, Level);
  Unhooked.restorePurity(Code);
  for (Function &Each : Code)
    if (std::vector<unsigned> Dead = removeHooksOfDeadLoops(Each, Unhooked); !Dead.empty()) {
      noteUnhooked(Dead, Reason::OptimizedAway);
      Tools.changed(Each);
    }
  noteUnhooked(unhookWrappers(Code, Tools), Reason::TooSmall);
  abandonUnreachedLoops(Code, Whole, Tools, OpenWorld);
  unhookRecursion(Code);
  for (const Block *Each : Whole.hooked())
    passConstantInputs(Code, *Each);
  check(Code, "the removal of hooks");

  addSequences(Code, Whole, Tools, Unhooked, OpenWorld);
  discountHooks(Code, Whole);
  keepDecisiveInlining(Code);
  requireValid(Code, "the outlining of sequences");
}

void Job::lower(Module &Code, FunctionAnalysisManager &Analyses) {
  FunctionEditor Tools(Builder, Analyses, Whole.ChecksEachStep);
  for (const Block *Each : Whole.hooked())
    for (Function *Task : passConstantInputs(Code, *Each))
      Tools.simplify(*Task);
  removeDeadOutputs(Code, Whole, Tools);
  for (Function &Each : Code)
    if (!Each.isDeclaration())
      if (std::optional<std::string> Choice = findChoiceIn(Each, Tools))
        Each.addFnAttr(MasterOnlyMark, *Choice);
  copyWrappers(Code, Tools);
  Whole.SharesMappings = mayShareMappings(Code, OpenWorld);
  check(Code, "the removal of dead outputs");

  lowerBlocks(Code, Whole, Tools, OpenWorld, Effort);
  releaseOperands(Code);
  requireValid(Code, "lowering");
}

/// Inlining may show that a loop is short or dead, so this runs throughout the pipeline.
struct RelieveOfHooks : PassInfoMixin<RelieveOfHooks> {
  std::shared_ptr<Job> Shared;

  PreservedAnalyses run(Function &Code, FunctionAnalysisManager &Analyses) const {
    if (Shared->Unhooked.isRunning())
      return PreservedAnalyses::all();
    std::vector<unsigned> Short = removeHooksOfShortLoops(Code, Analyses);
    std::vector<unsigned> Dead = removeHooksOfDeadLoops(Code, Shared->Unhooked);
    Shared->noteUnhooked(Dead, Reason::OptimizedAway);
    Shared->noteUnhooked(Short, Reason::TooSmall);
    return Short.empty() && Dead.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
  }
};

struct KeepTailCalls : PassInfoMixin<KeepTailCalls> {
  static PreservedAnalyses run(Function &Code, FunctionAnalysisManager &Analyses) {
    return keepTailCalls(Code, Analyses);
  }
};

} // namespace

void addLoweringPasses(PassBuilder &Builder, Program &Whole, bool OpenWorld, double Effort) {
  auto Shared = std::make_shared<Job>(Job{Builder, Whole, OpenWorld, Effort, {}});
  Builder.registerPeepholeEPCallback([Shared](FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(RelieveOfHooks{{}, Shared});
  });
  Builder.registerScalarOptimizerLateEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(KeepTailCalls()); });
  Builder.registerPipelineEarlySimplificationEPCallback(
      [Shared](ModulePassManager &Passes, OptimizationLevel Level) {
        Passes.addPass(Step([Shared, Level](Module &Code, FunctionAnalysisManager &Analyses) {
          Shared->prepare(Code, Analyses, Level);
        }));
      });
  Builder.registerOptimizerEarlyEPCallback([Shared](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(Step([Shared](Module &Code, FunctionAnalysisManager &Analyses) {
      Shared->lower(Code, Analyses);
    }));
    Passes.addPass(GlobalDCEPass());
    Passes.addPass(RequireAnalysisPass<GlobalsAA, Module>());
  });
}

} // namespace specc
