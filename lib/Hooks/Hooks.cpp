#include "Hooks/Hooks.h"

#include "Analysis/PointsTo.h"
#include "IR/FunctionEditor.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/TailRecursionElimination.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace specc {
namespace {

std::pair<const Value *, int64_t> baseAndOffset(const Value *Pointer, const DataLayout &Layout) {
  APInt Offset(64, 0);
  const Value *Base = Pointer->stripAndAccumulateConstantOffsets(Layout, Offset, true);
  return {Base, Offset.getSExtValue()};
}

/// The block whose countdown the instruction loads or stores.
std::optional<unsigned> countdownBlockOf(const Instruction &Step) {
  if (const Value *Pointer = getLoadStorePointerOperand(&Step))
    if (auto [Base, Offset] = baseAndOffset(Pointer, Step.getDataLayout());
        Base->getName() == "specc_countdown")
      return Offset / sizeof(long);
  return std::nullopt;
}

/// The block of whose hook the instruction is an active part.
std::optional<unsigned> blockServedBy(const Instruction &Step) {
  return isa<CallInst>(Step) ? enteredBlock(Step) : countdownBlockOf(Step);
}

void neutralize(Instruction &Step) {
  if (!isa<StoreInst>(Step))
    Step.replaceAllUsesWith(ConstantInt::get(
        Step.getType(), isa<LoadInst>(Step) ? INT64_MAX : int64_t(SPECC_UNFINISHED)));
  Step.eraseFromParent();
}

/// What the hook stored where its task will load, if that is a constant.
Constant *constantGiven(CallInst &Hook, const LoadInst &Load, int64_t Offset) {
  const DataLayout &Layout = Hook.getDataLayout();
  auto Size = int64_t(Layout.getTypeStoreSize(Load.getType()));
  for (Instruction *Step = Hook.getPrevNode(); Step; Step = Step->getPrevNode()) {
    if (auto *Store = dyn_cast<StoreInst>(Step)) {
      if (baseAndOffset(Store->getPointerOperand(), Layout) ==
          std::pair<const Value *, int64_t>(Hook.getArgOperand(1), Offset))
        return Store->getValueOperand()->getType() == Load.getType()
                   ? dyn_cast<Constant>(Store->getValueOperand())
                   : nullptr;
    } else if (auto *Fill = dyn_cast<MemSetInst>(Step)) {
      auto [Base, Begin] = baseAndOffset(Fill->getRawDest(), Layout);
      auto *Length = dyn_cast<ConstantInt>(Fill->getLength());
      auto *Byte = dyn_cast<ConstantInt>(Fill->getValue());
      if (Base == Hook.getArgOperand(1) && Length && Byte && Byte->isZero() && Begin <= Offset &&
          Offset + Size <= Begin + Length->getSExtValue())
        return Constant::getNullValue(Load.getType());
    } else if (enteredBlock(*Step)) {
      break;
    }
  }
  return nullptr;
}

bool isWritten(const Block &Loop, unsigned Offset) {
  return any_of(Loop.Frame, [&](const Slot &Each) {
    return (Each.How == Passing::Carried || Each.How == Passing::InFrame) &&
           Offset - Each.Offset < Each.Size;
  });
}

bool passConstants(Function &Task, const Block &Loop, ArrayRef<CallInst *> Hooks) {
  bool Changed = false;
  for (Instruction *Step : instructionsOf(Task)) {
    auto *Load = dyn_cast<LoadInst>(Step);
    std::optional<unsigned> Offset =
        Load ? frameOffsetOf(Load->getPointerOperand(), Task) : std::nullopt;
    if (!Offset || isWritten(Loop, *Offset))
      continue;
    Constant *Given = constantGiven(*Hooks.front(), *Load, *Offset);
    if (!Given || isa<UndefValue>(Given) || any_of(Hooks, [&](CallInst *Hook) {
          return constantGiven(*Hook, *Load, *Offset) != Given;
        }))
      continue;
    Load->replaceAllUsesWith(Given);
    Load->eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace

std::vector<CallInst *> hooksOf(Module &Code, unsigned BlockId) {
  std::vector<CallInst *> Hooks;
  if (Function *Enter = Code.getFunction("specc_enter_v1"))
    for (User *Call : Enter->users())
      if (enteredBlock(*cast<Instruction>(Call)) == BlockId)
        Hooks.push_back(cast<CallInst>(Call));
  return Hooks;
}

void discountHooks(Module &Code, const Program &Whole) {
  // In the inliner's units, of which an instruction costs 5.
  constexpr size_t HookCost = 90;
  constexpr size_t SlotCost = 8;
  for (const Block *Hooked : Whole.hooked())
    for (CallInst *Hook : hooksOf(Code, Hooked->Id))
      Hook->addFnAttr(Attribute::get(Code.getContext(), "call-threshold-bonus",
                                     std::to_string(HookCost + SlotCost * Hooked->Frame.size())));
}

std::vector<Function *> tasksOf(Module &Code, const Block &Subject) {
  std::vector<Function *> Tasks;
  Tasks.reserve(Subject.Stages.size());
  for (size_t Stage = 0; Stage < Subject.Stages.size(); ++Stage)
    Tasks.push_back(Code.getFunction(symbolOfStage(Subject.Id, Stage)));
  if (Tasks.empty())
    Tasks.push_back(Code.getFunction(symbolOf(Version::Native, Subject.Id)));
  std::erase(Tasks, nullptr);
  return Tasks;
}

std::vector<Function *> passConstantInputs(Module &Code, const Block &Subject) {
  std::vector<Function *> Tasks = tasksOf(Code, Subject);
  std::vector<CallInst *> Hooks = hooksOf(Code, Subject.Id);
  std::erase_if(Tasks, [&](Function *Task) {
    return Hooks.empty() || !passConstants(*Task, Subject, Hooks);
  });
  return Tasks;
}

std::vector<unsigned> removeHooksOfDeadLoops(Function &Code, const Rehearsal &Unhooked) {
  std::vector<unsigned> Blocks;
  for (Instruction *Step : instructionsOf(Code)) {
    std::optional<unsigned> Id = blockServedBy(*Step);
    if (!Id || Unhooked.keeps(*Id, Step->getDebugLoc()))
      continue;
    Blocks.push_back(*Id);
    neutralize(*Step);
  }
  return Blocks;
}

PreservedAnalyses keepTailCalls(Function &Code, FunctionAnalysisManager &Analyses) {
  DenseSet<const Value *> Frames;
  for (Instruction &Step : instructions(Code))
    if (enteredBlock(Step)) {
      cast<CallInst>(Step).addParamAttr(1, Attribute::NoCapture);
      Frames.insert(Step.getOperand(1));
    }
  if (Frames.empty())
    return PreservedAnalyses::all();
  // Whatever a task does with an address, the original loop beside it shows as well.
  std::vector<std::pair<StoreInst *, WeakTrackingVH>> Hidden;
  for (Instruction &Step : instructions(Code))
    if (auto *Store = dyn_cast<StoreInst>(&Step);
        Store && Store->getValueOperand()->getType()->isPointerTy() &&
        Frames.contains(getUnderlyingObject(Store->getPointerOperand())) &&
        isa<AllocaInst>(getUnderlyingObject(Store->getValueOperand()))) {
      Hidden.emplace_back(Store, Store->getValueOperand());
      Store->setOperand(0, Constant::getNullValue(Store->getValueOperand()->getType()));
    }
  PreservedAnalyses Kept = TailCallElimPass().run(Code, Analyses);
  for (auto &[Store, Address] : Hidden)
    Store->setOperand(0, Address);
  return Kept;
}

std::vector<unsigned> removeHooksOfShortLoops(Function &Code, FunctionAnalysisManager &Analyses) {
  constexpr int64_t FewTrips = 64;
  std::vector<unsigned> Blocks;
  for (BasicBlock &Part : Code) {
    // Only SPECC_LONG compares its countdown with the trips that it passes on.
    auto *Branch = dyn_cast<BranchInst>(Part.getTerminator());
    auto *Test =
        Branch && Branch->isConditional() ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    for (unsigned Side = 0; Test && Side < 2; ++Side) {
      auto *Countdown = dyn_cast<LoadInst>(Test->getOperand(Side));
      Value *Trips = Test->getOperand(1 - Side);
      std::optional<unsigned> Id = Countdown ? countdownBlockOf(*Countdown) : std::nullopt;
      if (!Id ||
          any_of(Countdown->users(), [](const User *Taker) { return !isa<ICmpInst>(Taker); }))
        continue;
      auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(Code);
      if (Evolution.getSignedRangeMax(Evolution.getSCEV(Trips)).sgt(FewTrips))
        continue;
      auto Order = Side == 0 ? Test->getPredicate() : Test->getSwappedPredicate();
      Branch->setCondition(ConstantInt::getBool(
          Test->getType(), ICmpInst::compare(APInt(64, INT64_MAX), APInt(64, 0), Order)));
      Blocks.push_back(*Id);
    }
  }
  return Blocks;
}

void unhookRecursion(Module &Code) {
  auto Calls = [](const Function &Caller, const Function &Callee) {
    return any_of(Callee.users(), [&](const User *Taker) {
      const auto *Call = dyn_cast<CallInst>(Taker);
      return Call && Call->getFunction() == &Caller && Call->getCalledOperand() == &Callee;
    });
  };
  for (Function *Hooked : to_vector(make_pointer_range(Code))) {
    if (!Hooked->hasExactDefinition() || !Calls(*Hooked, *Hooked) ||
        any_of(*Hooked, [](const BasicBlock &Part) { return Part.hasAddressTaken(); }))
      continue;
    auto Recurses = [&](unsigned Id) {
      const Function *Native = Code.getFunction(symbolOf(Version::Native, Id));
      return Native && Calls(*Native, *Hooked);
    };
    ValueToValueMapTy Map;
    Function *Plain = CloneFunction(Hooked, Map);
    Plain->setName(Hooked->getName() + ".deep");
    Plain->setLinkage(GlobalValue::InternalLinkage);
    if (!removeHooks(*Plain, Recurses)) {
      Plain->eraseFromParent();
      continue;
    }
    Hooked->replaceUsesWithIf(Plain, [&](const Use &Mention) {
      const auto *Call = dyn_cast<CallInst>(Mention.getUser());
      return Call && Call->isCallee(&Mention) && is_contained({Hooked, Plain}, Call->getFunction());
    });
  }
}

void removeMarker(Module &Code, StringRef Name) {
  Function *Marker = Code.getFunction(("specc_mark_" + Name).str());
  while (Marker && !Marker->use_empty()) {
    auto *Call = cast<Instruction>(Marker->user_back());
    if (!Call->use_empty())
      Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
    Call->eraseFromParent();
  }
}

bool removeHooks(Function &Code, function_ref<bool(unsigned)> Chosen) {
  bool Changed = false;
  for (Instruction *Step : instructionsOf(Code)) {
    std::optional<unsigned> Id = blockServedBy(*Step);
    if (!Id || !Chosen(*Id))
      continue;
    neutralize(*Step);
    Changed = true;
  }
  return Changed;
}

} // namespace specc
