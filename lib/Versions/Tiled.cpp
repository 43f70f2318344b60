#include "Versions/Tiled.h"

#include "IR/Exits.h"
#include "Plan/Proofs/InPlace.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

bool movesWith(const SCEV *Address, const Loop *Around) {
  return SCEVExprContains(Address, [&](const SCEV *Part) {
    return isa<SCEVAddRecExpr>(Part) && cast<SCEVAddRecExpr>(Part)->getLoop() == Around;
  });
}

/// Where no tiling keeps the dependences, isl may merge two loops into one that counts to the
/// product of their largest possible lengths, and so runs practically for ever. Its bound gives it
/// away.
bool mergesLoops(Function &Code) {
  /// Tiles of 32, skewed as far as Polly allows.
  constexpr uint64_t LargestFactor = 32 * 32;
  SetVector<Value *> Bounds;
  for (Instruction &Step : instructions(Code))
    if (isCallTo(Step, "GOMP_parallel_loop_runtime_start")) {
      if (mergesLoops(*cast<Function>(Step.getOperand(0))))
        return true;
      Bounds.insert(Step.getOperand(4));
    } else if (Step.getName().starts_with("polly.loop_cond")) {
      Bounds.insert(&Step);
    }
  for (size_t Next = 0; Next < Bounds.size(); ++Next) {
    auto *Step = dyn_cast<Instruction>(Bounds[Next]);
    if (!Step || isa<PHINode, LoadInst>(Step) ||
        !Step->getParent()->getName().starts_with("polly."))
      continue;
    for (Value *Operand : Step->operands()) {
      const auto *Factor = dyn_cast<ConstantInt>(Operand);
      if (Factor && Factor->getValue().abs().ugt(LargestFactor) &&
          (Step->getOpcode() == Instruction::Mul || Step->isIntDivRem()))
        return true;
      Bounds.insert(Operand);
    }
  }
  return false;
}

/// Polly's body takes its context, and asks libgomp for ranges. Ours takes a share.
void adoptBody(Function &Body, const Function &Nest, FunctionEditor &Tools) {
  Body.setName("specc_parallel_body");
  Body.setAttributes(
      AttributeList::get(Body.getContext(), Nest.getAttributes().getFnAttrs(), {}, {}));
  Argument *Share = Body.getArg(0);
  IRBuilder<> Builder(&Body.front(), Body.front().getFirstNonPHIOrDbgOrAlloca());
  LoadInst *Context = Builder.CreateLoad(Builder.getPtrTy(), Share, "context");
  Share->replaceUsesWithIf(Context, [&](const Use &Taken) { return Taken.getUser() != Context; });
  for (Instruction *Step : instructionsOf(Body)) {
    Builder.SetInsertPoint(Step);
    if (isCallTo(*Step, "GOMP_loop_runtime_next"))
      replaceInstruction(*Step, callRuntime(Builder, "specc_next_range", Step->getType(),
                                            {Share, Step->getOperand(0), Step->getOperand(1)}));
    else if (isCallTo(*Step, "GOMP_loop_end_nowait"))
      Step->eraseFromParent();
  }
  Tools.simplify(Body);
}

void adoptParallelLoops(Function &Nest, FunctionEditor &Tools) {
  for (Instruction *Step : instructionsOf(Nest))
    if (isCallTo(*Step, "GOMP_parallel_end") ||
        (definedCalleeOf(*Step) && definedCalleeOf(*Step)->hasFnAttribute("polly.skip.fn")))
      Step->eraseFromParent();
  for (Instruction *Step : instructionsOf(Nest)) {
    if (!isCallTo(*Step, "GOMP_parallel_loop_runtime_start"))
      continue;
    adoptBody(*cast<Function>(Step->getOperand(0)), Nest, Tools);
    IRBuilder<> Builder(Step);
    callRuntime(Builder, "specc_parallel_loop", Builder.getVoidTy(),
                {Step->getOperand(0), Step->getOperand(1), Step->getOperand(3), Step->getOperand(4),
                 Step->getOperand(5)});
    Step->eraseFromParent();
  }
}

/// The nest has no exits, so a scout first runs through a copy of the frame.
void beginWithScout(Function &Nest, Function &Scout, unsigned FrameSize) {
  constexpr uint64_t FrameAlignment = 64;
  IRBuilder<> Builder(&Nest.front(), Nest.front().begin());
  AllocaInst *Frame =
      Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), FrameSize), nullptr, "frame");
  Frame->setAlignment(Align(FrameAlignment));
  for (Instruction &Step : make_early_inc_range(Nest.front()))
    if (isa<AllocaInst>(Step) && &Step != Frame && cast<AllocaInst>(Step).isStaticAlloca())
      Step.moveBefore(Frame);
  Builder.SetInsertPoint(Frame->getNextNode());
  Builder.CreateMemCpy(Frame, {}, Nest.getArg(0), {}, FrameSize);
  CallInst *Exit = Builder.CreateCall(&Scout, {Frame, Nest.getArg(1)});
  if (DISubprogram *Scope = Nest.getSubprogram())
    Exit->setDebugLoc(DILocation::get(Nest.getContext(), Scope->getLine(), 0, Scope));
  require(Builder, Builder.CreateICmpEQ(Exit, Builder.getInt32(SPECC_UNFINISHED)),
          "leaves the loop");
  returnAtRequirements(Nest, SPECC_FINISHED);
}

} // namespace

bool mayGainFromTiles(Region &Subject, FunctionEditor &Tools) {
  constexpr size_t LargestTiled = 250;
  constexpr uint64_t CacheLine = 64;
  Function &Code = Subject.task();
  if (Code.getInstructionCount() > LargestTiled || Subject.touches(HiddenState::Errno) ||
      !hasOnlyMemoryEffects(Subject.functions()))
    return false;
  auto &Evolution = Tools.get<ScalarEvolutionAnalysis>(Code);
  bool Advances = false;
  bool Returns = false;
  for (Instruction &Step : instructions(Code)) {
    const SCEV *Address = isa<LoadInst>(Step) ? Evolution.getSCEV(Step.getOperand(0)) : nullptr;
    const auto *Moving = dyn_cast_or_null<SCEVAddRecExpr>(Address);
    const Loop *Inner = Tools.get<LoopAnalysis>(Code).getLoopFor(Step.getParent());
    if (!Address || !Inner || Inner->getLoopDepth() < 2)
      continue;
    // A loop that only repeats its body, as over time steps, leaves the tiles to the loops inside.
    Advances |= movesWith(Address, Inner->getOutermostLoop());
    if (!Moving || Moving->getLoop() != Inner)
      continue;
    Returns |=
        (Inner->getLoopDepth() > 2 && !movesWith(Address, Inner->getParentLoop())) ||
        Evolution
            .getUnsignedRangeMax(Evolution.getAbsExpr(Moving->getStepRecurrence(Evolution), false))
            .uge(CacheLine);
  }
  return Advances && Returns;
}

Function *makeTiled(Region &Subject, FunctionEditor &Tools, Costs &Prices) {
  LoopSlice Scout(Subject, Tools, Prices);
  Scout.assumeNoExit();
  if (!cutToScout(Scout, Prices))
    return nullptr;
  LoopSlice Body(Subject, Tools, Prices);
  Body.assumeNoExit();
  cutToInPlace(Body);
  Function &Nest = Body.code();
  if (!Tools.tile(Nest))
    return nullptr;
  bool Merges = mergesLoops(Nest);
  Nest.setMemoryEffects(MemoryEffects::unknown());
  adoptParallelLoops(Nest, Tools);
  if (Merges)
    return nullptr;
  Tools.simplify(Nest);
  Scout.code().setName("specc_scout");
  beginWithScout(Nest, Scout.release(), Subject.loop().FrameSize);
  Tools.changed(Nest);
  return &Body.release();
}

} // namespace specc
