#include "Hooks/Rehearsal.h"

#include "Analysis/Footprint.h"
#include "Hooks/Hooks.h"
#include "IR/FunctionEditor.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace specc {
namespace {

std::unique_ptr<Module> withoutHooks(const Module &Code) {
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Plain = CloneModule(Code, Map, [](const GlobalValue *Each) {
    return !Each->getName().starts_with("specc_native_");
  });
  for (Function &Each : *Plain)
    removeHooks(Each, [](unsigned) { return true; });
  for (StringRef Marker : {"task", "end", "cut", "hint", "guess", "guessing", "sequential"})
    removeMarker(*Plain, Marker);
  return Plain;
}

StringRef functionAt(const DILocation *Where) {
  return Where->getScope()->getSubprogram()->getName();
}

/// The copy cannot tell, since the optimizer moves loads from a function to its callers.
bool readsVariables(const Instruction &Step) {
  if (const auto *Load = dyn_cast<LoadInst>(&Step)) {
    const Value *Object = getUnderlyingObject(Load->getPointerOperand());
    const auto *Global = dyn_cast<GlobalVariable>(Object);
    return !isa<AllocaInst>(Object) && !(Global && (Global->isConstant() || isCountdown(Global)));
  }
  return Step.mayReadFromMemory() && !definedCalleeOf(Step) && !enteredBlock(Step) &&
         !Step.isLifetimeStartOrEnd();
}

} // namespace

void Rehearsal::noteRemains(const DILocation *Where, StringRef Callee) {
  for (; Where; Callee = functionAt(Where), Where = Where->getInlinedAt())
    if (Where->getLine() == 0)
      LostCalls.insert(Callee.split('.').first.str());
    else
      Lines.emplace(Where->getFilename(), Where->getLine());
}

/// A recursive call that vanishes has become a loop.
void Rehearsal::noteRecursion(Module &Plain) {
  CallGraph Graph(Plain);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle)
    for (const CallGraphNode *Caller : *Cycle)
      for (const auto &[Call, Callee] : *Caller)
        if (Call && is_contained(*Cycle, Callee))
          noteRemains(cast<Instruction>(*Call)->getDebugLoc());
}

void Rehearsal::run(const Module &Code, const Program &Whole, PassBuilder &Builder,
                    OptimizationLevel Level) {
  SaveAndRestore Busy(Running, true);
  std::unique_ptr<Module> Plain = withoutHooks(Code);
  noteRecursion(*Plain);

  // A function may be gone by the end, so each is looked at as soon as its attributes are known.
  PassInstrumentationCallbacks Watchers;
  Watchers.registerAfterPassCallback([&](StringRef Pass, Any Unit, const PreservedAnalyses &) {
    if (Pass != "PostOrderFunctionAttrsPass")
      return;
    for (const LazyCallGraph::Node &Each : *any_cast<const LazyCallGraph::SCC *>(Unit))
      if (const Function &Seen = Each.getFunction(); Seen.onlyReadsMemory())
        Pure[Seen.getName().str()] = Seen.willReturn();
  });
  LoopAnalysisManager OnLoops;
  FunctionAnalysisManager OnFunctions;
  CGSCCAnalysisManager OnCycles;
  ModuleAnalysisManager OnModule;
  OnModule.registerPass([&] { return PassInstrumentationAnalysis(&Watchers); });
  OnCycles.registerPass([&] { return PassInstrumentationAnalysis(&Watchers); });
  Builder.registerModuleAnalyses(OnModule);
  Builder.registerCGSCCAnalyses(OnCycles);
  Builder.registerFunctionAnalyses(OnFunctions);
  Builder.registerLoopAnalyses(OnLoops);
  Builder.crossRegisterProxies(OnLoops, OnFunctions, OnCycles, OnModule);
  ModulePassManager Passes =
      Builder.buildModuleSimplificationPipeline(Level, ThinOrFullLTOPhase::None);
  // The other half starts by deleting what has just become dead.
  cantFail(Builder.parsePassPipeline(Passes, "globalopt,function(adce,loop(loop-deletion))"));
  Passes.run(*Plain, OnModule);

  for (Function &Each : *Plain) {
    if (Each.isDeclaration())
      continue;
    for (const Instruction &Step : instructions(Each))
      if (isa<MemIntrinsic>(Step) || (isa<CallBase>(Step) && !isa<IntrinsicInst>(Step)))
        noteRemains(Step.getDebugLoc(), cast<CallBase>(Step).getCalledOperand()->getName());
    const LoopInfo &Loops = OnFunctions.getResult<LoopAnalysis>(Each);
    for (const Loop *Left : Loops.getLoopsInPreorder())
      noteRemains(Left->getStartLoc());
    // A loop may have lost its metadata, and a jump into it makes a cycle that is no loop.
    for (const BasicBlock &Part : Each)
      if (const Loop *Around = Loops.getLoopFor(&Part);
          (Around && !Around->getLoopID()) ||
          Part.getTerminator()->hasMetadata(LLVMContext::MD_loop))
        noteRemains(Part.getTerminator()->getDebugLoc());
  }
  for (const Block *Each : Whole.hooked()) {
    if (Each->End.File == Each->Begin.File && Each->End.Line >= Each->Begin.Line)
      Extents[Each->Id] = {Each->Begin.Line, Each->End.Line};
  }
}

bool Rehearsal::keepsAnyOf(StringRef File, unsigned First, unsigned Last) const {
  auto Next = Lines.lower_bound({File.str(), First});
  return Next != Lines.end() && Next->first == File && Next->second <= Last;
}

bool Rehearsal::keeps(unsigned BlockId, const DILocation *Hook) const {
  auto Extent = Extents.find(BlockId);
  if (Extent == Extents.end() || !Hook || Hook->getLine() < Extent->second.first ||
      Hook->getLine() > Extent->second.second)
    return true;
  if (!keepsAnyOf(Hook->getFilename(), Extent->second.first, Extent->second.second))
    return false;
  for (; Hook->getInlinedAt(); Hook = Hook->getInlinedAt())
    if (!keepsCall(Hook->getInlinedAt(), functionAt(Hook)))
      return false;
  return true;
}

bool Rehearsal::keeps(const Loop &Around) const {
  Loop::LocRange Range = Around.getLocRange();
  return !Around.getLoopID() || !Range || Range.getEnd().getLine() < Range.getStart().getLine() ||
         keepsAnyOf(Range.getStart()->getFilename(), Range.getStart().getLine(),
                    Range.getEnd().getLine());
}

bool Rehearsal::keeps(const CallBase &Call) const {
  return keepsCall(Call.getDebugLoc(), Call.getCalledOperand()->getName());
}

bool Rehearsal::keepsCall(const DILocation *Where, StringRef Callee) const {
  // Copies of a function, and statics of one name, differ after a dot.
  return !Where || Where->getLine() == 0 || LostCalls.contains(Callee.split('.').first.str()) ||
         keepsAnyOf(Where->getFilename(), Where->getLine(), Where->getLine());
}

void Rehearsal::restorePurity(Module &Code) const {
  for (const auto &[Name, Returns] : Pure) {
    Function *Callee = Code.getFunction(Name);
    if (!Callee || Callee->isDeclaration())
      continue;
    auto AnyStep = [Reached = reachableFrom(*Callee)](auto Test) {
      return any_of(Reached, [&](Function *Each) { return any_of(instructions(*Each), Test); });
    };
    if (!AnyStep(enteredBlock))
      continue;
    MemoryEffects Effects =
        AnyStep(readsVariables) ? MemoryEffects::readOnly() : MemoryEffects::none();
    for (User *Taker : Callee->users())
      if (auto *Call = dyn_cast<CallInst>(Taker); Call && Call->getCalledFunction() == Callee) {
        Call->setMemoryEffects(Effects);
        if (Returns)
          Call->addFnAttr(Attribute::WillReturn);
        Call->setDoesNotThrow();
      }
  }
}

} // namespace specc
