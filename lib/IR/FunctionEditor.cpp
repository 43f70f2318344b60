#include "IR/FunctionEditor.h"

#include "IR/Check.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Process.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LCSSA.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

#include <csignal>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace specc {

FunctionEditor::FunctionEditor(PassBuilder &Builder, FunctionAnalysisManager &Analyses, bool Checks)
    : Builder(Builder), Analyses(Analyses), Checks(Checks),
      Simplification(Builder.buildFunctionSimplificationPipeline(OptimizationLevel::O2,
                                                                 ThinOrFullLTOPhase::None)) {
  Normalization.addPass(LoopSimplifyPass());
  Normalization.addPass(LCSSAPass());
}

Function &FunctionEditor::copy(Function &Original, const Twine &Name, ValueToValueMapTy *Map) {
  ValueToValueMapTy Unwanted;
  Function &Copy = *CloneFunction(&Original, Map ? *Map : Unwanted);
  Copy.setName(Name);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setSection("");
  Copy.setComdat(nullptr);
  return Copy;
}

void FunctionEditor::changed(Function &Code) {
  if (Checks)
    requireValid(Code);
  Analyses.invalidate(Code, PreservedAnalyses::none());
}

void FunctionEditor::simplify(Function &Code) {
  changed(Code);
  Simplification.run(Code, Analyses);
}

void FunctionEditor::normalize(Function &Code) {
  removeUnreachableBlocks(Code);
  changed(Code);
  Normalization.run(Code, Analyses);
}

namespace {

enum class Trial : uint8_t { Succeeded, Failed, Crashed };

/// isl's own limits count steps, and one step can take minutes. So a child process tries first.
Trial tryInChild(function_ref<bool()> Attempt) {
  constexpr time_t Seconds = 2;
  pid_t Child = fork();
  if (Child == 0) {
    CrashRecoveryContext::Disable();
    sys::Process::PreventCoreFiles();
    close(STDERR_FILENO);
    itimerval Limit{.it_value = {Seconds, 0}};
    setitimer(ITIMER_VIRTUAL, &Limit, nullptr);
    _exit(Attempt() ? 0 : 1);
  }
  int Status = 0;
  if (Child < 0 || waitpid(Child, &Status, 0) != Child)
    return Trial::Failed;
  if (WIFSIGNALED(Status) && WTERMSIG(Status) != SIGVTALRM)
    return Trial::Crashed;
  return Status == 0 ? Trial::Succeeded : Trial::Failed;
}

void setOption(StringRef Name, StringRef Value) {
  cl::getRegisteredOptions()[Name]->addOccurrence(0, Name, Value);
}

} // namespace

bool FunctionEditor::tile(Function &Code) {
  if (!cl::getRegisteredOptions().contains("polly-parallel")) // Not every build of LLVM has Polly.
    return false;
  // Strips of 8 independent iterations go innermost, where they fill vectors and hide the latency
  // of a sum. Packing gains little more, and Polly's threads would share the packed operands.
  setOption("polly-vectorizer", "stripmine");
  setOption("polly-prevect-width", "8");
  setOption("polly-pattern-matching-based-opts", "0");
  setOption("polly-parallel", "1");
  FunctionPassManager Polly;
  cantFail(Builder.parsePassPipeline(
      Polly, "polly-prepare,scop(polly-simplify,polly-optree,polly-delicm,"
             "polly-simplify,polly-prune-unprofitable,polly-opt-isl,polly-codegen)"));
  changed(Code);
  auto Rearrange = [&] {
    Polly.run(Code, Analyses);
    return Code.hasFnAttribute("polly-optimized");
  };
  Trial Tried = tryInChild(Rearrange);
  // Polly 19 loses track of dominators in some parallel loops. Any other crash is met here too.
  if (Tried == Trial::Crashed) {
    setOption("polly-parallel", "0");
    Tried = tryInChild(Rearrange);
  }
  return Tried != Trial::Failed && Rearrange();
}

void FunctionEditor::discard(Function &Code) {
  Analyses.clear(Code, Code.getName());
  Code.eraseFromParent();
}

CallInst *callRuntime(IRBuilderBase &Builder, const Twine &Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (const Value *Given : Arguments)
    Parameters.push_back(Given->getType());
  FunctionCallee Callee = Builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      Name.str(), FunctionType::get(Result, Parameters, false));
  cast<Function>(Callee.getCallee())->setDSOLocal(true);
  CallInst *Call = Builder.CreateCall(Callee, Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void replaceInstruction(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

bool isCallTo(const Instruction &Step, StringRef Name) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  return Call && isa<Function>(Call->getCalledOperand()) &&
         Call->getCalledOperand()->getName() == Name;
}

std::vector<Instruction *> instructionsOf(Function &Code) {
  std::vector<Instruction *> All;
  for (Instruction &Step : instructions(Code))
    All.push_back(&Step);
  return All;
}

std::optional<unsigned> frameOffsetOf(const Value *Pointer, const Function &Task) {
  APInt Offset(64, 0);
  if (Pointer->stripAndAccumulateConstantOffsets(Task.getDataLayout(), Offset, true) !=
      Task.getArg(0))
    return std::nullopt;
  return Offset.getZExtValue();
}

} // namespace specc
