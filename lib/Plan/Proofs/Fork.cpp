#include "Plan/Proofs/Fork.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef Untouched = "specc.untouched";
constexpr unsigned LargestProof = 1500;

bool isHookCode(const Instruction &Step) {
  const Value *Pointer = getLoadStorePointerOperand(&Step);
  return Pointer && isCountdown(Pointer);
}

/// Whether the instruction writes, or reads what anything in the recursion writes.
bool matters(const Instruction &Step, const Places &Written, Footprints &Effects) {
  Footprint Touched = Effects.ownOf(Step);
  if (Function *Callee = definedCalleeOf(Step))
    for (const Function *Code : reachableFrom(*Callee))
      for (const Instruction &Inner : instructions(*Code))
        Touched.add(Effects.ownOf(Inner));
  return !Touched.Writes.empty() || Effects.overlap(Touched.Reads, Written);
}

/// A call that _FORTIFY_SOURCE checks touches the same bytes, or ends the program.
void dropSizeChecks(Function &Code) {
  for (Instruction *Step : instructionsOf(Code)) {
    bool Fills = isCallTo(*Step, "__memset_chk");
    if ((!Fills && !isCallTo(*Step, "__memcpy_chk") && !isCallTo(*Step, "__memmove_chk")) ||
        !libraryCalleeOf(cast<CallBase>(*Step)))
      continue;
    IRBuilder<> Builder(Step);
    Value *Target = Step->getOperand(0);
    if (Fills)
      Builder.CreateMemSet(Target, Builder.getInt8(0), Step->getOperand(2), {});
    else
      Builder.CreateMemMove(Target, {}, Step->getOperand(1), {}, Step->getOperand(2));
    replaceInstruction(*Step, Target);
  }
}

/// The proof looks at one function, so its helpers are inlined into a copy.
std::optional<ProvenRanges> prove(Function &Deep, const Places &Written, Footprints &Effects) {
  std::vector<Function *> Reached = reachableFrom(Deep);
  MDNode *Mark = MDNode::get(Deep.getContext(), {});
  for (Function *Code : Reached)
    for (Instruction &Step : instructions(*Code))
      Step.setMetadata(Untouched,
                       isHookCode(Step) || !matters(Step, Written, Effects) ? Mark : nullptr);

  ValueToValueMapTy Map;
  Function *Flat = CloneFunction(&Deep, Map);
  auto Discard = make_scope_exit([&] { Flat->eraseFromParent(); });
  std::vector<Instruction *> Pending = instructionsOf(*Flat);
  while (!Pending.empty() && Flat->getInstructionCount() < LargestProof) {
    auto *Call = dyn_cast<CallBase>(Pending.back());
    Pending.pop_back();
    InlineFunctionInfo Inlined;
    if (Call && definedCalleeOf(*Call) && Call->getCalledFunction() != &Deep)
      InlineFunction(*Call, Inlined, false, nullptr, false);
    append_range(Pending, Inlined.InlinedCallSites);
  }
  dropSizeChecks(*Flat);
  DominatorTree Dominators(*Flat);
  LoopInfo Loops(Dominators);
  ReversePostOrderTraversal<const Function *> Order(Flat);
  if (!Pending.empty() || containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    return std::nullopt;

  std::optional<ProvenRanges> Proven = proveRanges(*Flat, Deep, [](const Instruction &Step) {
    const auto *Builtin = dyn_cast<IntrinsicInst>(&Step);
    return Step.mayReadOrWriteMemory() && !Step.hasMetadata(Untouched) &&
           (!Builtin || isa<MemIntrinsic>(Builtin) || !memoryOperandsOf(Step).empty());
  });
  if (Proven)
    for (Range &Each : Proven->Ranges)
      for (Bound &Limit : concat<Bound>(Each.Lower, Each.Upper))
        for (Bound::Part &Part : Limit.Parts)
          if (auto *Parameter = dyn_cast<Argument>(Part.Source))
            Part.Source = Deep.getArg(Parameter->getArgNo());
  return Proven;
}

Value *evaluate(IRBuilder<> &Builder, ArrayRef<Bound> Limits, Intrinsic::ID Tightest,
                CallBase &Call) {
  Value *Result = nullptr;
  for (const Bound &Limit : Limits) {
    Value *Sum = Builder.getInt64(Limit.Offset);
    for (auto [Source, Loaded, Factor] : Limit.Parts) {
      if (Loaded)
        Source = Builder.CreateLoad(Builder.getPtrTy(), Source);
      else if (auto *Parameter = dyn_cast<Argument>(Source))
        Source = Call.getArgOperand(Parameter->getArgNo());
      Source = Source->getType()->isPointerTy()
                   ? Builder.CreatePtrToInt(Source, Builder.getInt64Ty())
                   : Builder.CreateSExtOrTrunc(Source, Builder.getInt64Ty());
      Sum = Builder.CreateAdd(Sum, Builder.CreateMul(Source, Builder.getInt64(Factor)));
    }
    Result = Result ? Builder.CreateBinaryIntrinsic(Tightest, Result, Sum) : Sum;
  }
  return Result;
}

} // namespace

std::optional<ForkPlan> ForkPlan::of(const Sequence &Found, Recursion Self, Footprints &Effects) {
  Footprint All;
  for (const Function *Code : reachableFrom(*Self.Deep))
    for (const Instruction &Step : instructions(*Code))
      All.add({{}, Effects.ownOf(Step).Writes, {}});

  ForkPlan Made;
  for (unsigned Stage = 0; Stage < Found.StageCount; ++Stage) {
    const Cut &Start = Found.Cuts[Stage];
    bool Harmless = !Start.Heavy || (Start.Call && Start.Call->getCalledFunction() == Self.Deep);
    for (const BasicBlock *Part : Found.blocksOf(Stage))
      for (const Instruction &Step : *Part) {
        // A pragma's lists must not decide what is safe.
        if (isa<CallBase>(Step) &&
            cast<CallBase>(Step).getCalledOperand()->getName().starts_with("specc_mark"))
          return std::nullopt;
        Harmless &= &Step == Start.Call || Step.isLifetimeStartOrEnd() ||
                    (!isa<CallBase>(Step) && !Step.mayHaveSideEffects() &&
                     !matters(Step, All.Writes, Effects));
      }
    Made.Harmless |= uint64_t(Harmless) << Stage;
  }
  if (count_if(seq(Found.StageCount),
               [&](unsigned Stage) {
                 return Found.Cuts[Stage].Heavy && (Made.Harmless >> Stage & 1) != 0;
               }) < 2 ||
      (Made.Harmless & 1) == 0)
    return std::nullopt;
  std::optional<ProvenRanges> Proven = prove(*Self.Deep, All.Writes, Effects);
  if (!Proven)
    return std::nullopt;
  Made.Proven = std::move(*Proven);
  return Made;
}

void ForkPlan::replaceWithReports(CallBase &Call) const {
  IRBuilder<> Builder(&Call);
  // Arguments so large that the bounds could overflow are refused too.
  Value *Allowed = Builder.getTrue();
  for (const Use &Given : Call.args()) {
    Type *Of = Given->getType();
    bool Natural = is_contained(Proven.Natural, Given.getOperandNo());
    bool Mentioned = any_of(Proven.Ranges, [&](const Range &Each) {
      return any_of(concat<const Bound>(Each.Lower, Each.Upper), [&](const Bound &Limit) {
        return any_of(Limit.Parts, [&](const Bound::Part &Part) {
          return isa<Argument>(Part.Source) &&
                 cast<Argument>(Part.Source)->getArgNo() == Given.getOperandNo();
        });
      });
    });
    if (!Of->isIntegerTy() || Proven.Ranges.empty() ||
        !(Natural || (Mentioned && Of->isIntegerTy(64))))
      continue;
    Value *Size = Natural
                      ? Given.get()
                      : Builder.CreateBinaryIntrinsic(Intrinsic::abs, Given, Builder.getFalse());
    Allowed = Builder.CreateAnd(
        Allowed, Builder.CreateIsNull(Builder.CreateLShr(Size, ProvenRanges::bitsOf(*Of))));
  }
  Instruction *Refuse = SplitBlockAndInsertIfThen(Builder.CreateNot(Allowed), &Call, true);
  IRBuilder<>(Refuse).CreateRet(Builder.getInt32(0));
  Refuse->eraseFromParent();

  Builder.SetInsertPoint(&Call);
  for (auto [Number, Each] : enumerate(Proven.Ranges)) {
    Value *Low = evaluate(Builder, Each.Lower, Intrinsic::smax, Call);
    Value *High = Builder.CreateBinaryIntrinsic(
        Intrinsic::smax, Low, evaluate(Builder, Each.Upper, Intrinsic::smin, Call));
    callRuntime(Builder, "specc_touch", Builder.getVoidTy(),
                {Builder.getInt32(Number), Builder.CreateIntToPtr(Low, Builder.getPtrTy()),
                 Builder.CreateSub(High, Low), Builder.getInt64(0), Builder.getInt64(1)});
  }
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Constant::getNullValue(Call.getType()));
  Call.eraseFromParent();
}

void ForkPlan::addInspector(Block &Subject, ArrayRef<Function *> Stages, Recursion Self) const {
  Module &Code = *Self.Top->getParent();
  ValueToValueMapTy Unwanted;
  Function *Made = CloneFunction(Code.getFunction(symbolOf(Version::Native, Subject.Id)), Unwanted);
  Made->setName(symbolOf(Version::Inspector, Subject.Id));
  for (Instruction *Step : instructionsOf(*Made)) {
    Function *Stage = definedCalleeOf(*Step);
    if (!Stage)
      continue;
    if ((Harmless >> (find(Stages, Stage) - Stages.begin()) & 1) == 0) {
      Step->replaceAllUsesWith(ConstantInt::get(Step->getType(), 0));
      Step->eraseFromParent();
      continue;
    }
    ValueToValueMapTy Map;
    Function *Copy = CloneFunction(Stage, Map);
    Copy->setLinkage(GlobalValue::InternalLinkage);
    cast<CallBase>(Step)->setCalledFunction(Copy);
    for (Instruction *Inner : instructionsOf(*Copy))
      if (definedCalleeOf(*Inner) == Self.Top)
        replaceWithReports(cast<CallBase>(*Inner));
  }
  Subject.How.InspectedAccesses.assign(Proven.Ranges.size(), 'w');
  Subject.How.Versions.insert(Version::Inspector);
}

} // namespace specc
