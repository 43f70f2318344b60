#include "Hooks/Choices.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

bool isTask(const Function &Code) { return Code.getName().starts_with("specc_"); }

/// Whether the original, which sees what goes into the frame, may know the answer.
bool dependsOnFrame(const IntrinsicInst &Query) {
  bool WantsConstant = Query.getIntrinsicID() == Intrinsic::is_constant;
  SetVector<const Value *> Inputs;
  Inputs.insert(Query.getArgOperand(0));
  for (size_t Next = 0; Next < Inputs.size(); ++Next) {
    const auto *Step = dyn_cast<Instruction>(Inputs[Next]);
    if (WantsConstant && Step && isa<PHINode, CallBase>(Step) && !isa<IntrinsicInst>(Step))
      return false;
    if (const auto *Element = dyn_cast_or_null<GetElementPtrInst>(Step); Element && !WantsConstant)
      Inputs.insert(Element->getPointerOperand());
    else if (Step)
      Inputs.insert(Step->op_begin(), Step->op_end());
  }
  return Inputs.contains(Query.getFunction()->getArg(0));
}

/// The checked forms of the library's functions only use a size to end the program sooner.
bool onlyFortifies(const Instruction &Query) {
  return all_of(Query.users(), [](const User *Taker) {
    const auto *Call = dyn_cast<CallInst>(Taker);
    return Call && Call->getCalledOperand()->getName().ends_with("_chk");
  });
}

bool mayFuse(const Instruction &Step) {
  return Step.getOpcode() == Instruction::FMul && Step.hasAllowContract() &&
         Step.getFunction()
             ->getFnAttribute("target-features")
             .getValueAsString()
             .contains("+fma") &&
         any_of(Step.users(), [](const User *Taker) {
           return is_contained<unsigned>({Instruction::FAdd, Instruction::FSub, Instruction::FNeg},
                                         cast<Instruction>(Taker)->getOpcode());
         });
}

/// Such a hint lets the vectorizer reorder a floating-point sum.
bool mayBeReordered(const Loop &Around) {
  if (!getBooleanLoopAttribute(&Around, "llvm.loop.vectorize.enable") &&
      getIntLoopAttribute(&Around, "llvm.loop.vectorize.width") <= 1)
    return false;
  // In a task the sum may lie in memory, where the original has it in a register.
  return Around.isInnermost() && any_of(Around.blocks(), [&](const BasicBlock *Part) {
           return any_of(*Part, [&](const Instruction &Step) {
             if (const auto *Store = dyn_cast<StoreInst>(&Step))
               return Store->getValueOperand()->getType()->isFloatingPointTy() &&
                      Around.isLoopInvariant(Store->getPointerOperand());
             return isa<PHINode>(Step) && Part == Around.getHeader() &&
                    Step.getType()->isFloatingPointTy();
           });
         });
}

} // namespace

bool isQuery(const Instruction &Step) {
  const auto *Call = dyn_cast<IntrinsicInst>(&Step);
  return Call &&
         is_contained({Intrinsic::objectsize, Intrinsic::is_constant}, Call->getIntrinsicID());
}

std::optional<std::string> findChoiceIn(Function &Code, FunctionEditor &Tools) {
  // With -ffast-math the user has given exact results up.
  bool Exact = !Code.getFnAttribute("unsafe-fp-math").getValueAsBool();
  for (const Instruction &Step : instructions(Code)) {
    if (isTask(Code) && isQuery(Step) && !onlyFortifies(Step) &&
        dependsOnFrame(cast<IntrinsicInst>(Step)))
      return "asks the optimizer about a variable from outside";
    if (!Exact || !isa<FPMathOperator>(Step))
      continue;
    if (Step.hasAllowReassoc() || Step.hasAllowReciprocal() || mayFuse(Step))
      return "lets the optimizer fuse or reorder floating-point operations";
  }
  if (Exact && any_of(make_pointee_range(Tools.get<LoopAnalysis>(Code).getLoopsInPreorder()),
                      mayBeReordered))
    return "has a hint that reorders a floating-point sum";
  return std::nullopt;
}

void keepDecisiveInlining(Module &Code) {
  constexpr unsigned LargestCopied = 800;
  for (Function &Callee : Code) {
    std::vector<CallInst *> Calls;
    for (User *Taker : Callee.users())
      if (auto *Call = dyn_cast<CallInst>(Taker))
        Calls.push_back(Call);
    if (!Callee.hasLocalLinkage() || Callee.hasAddressTaken() || Calls.size() < 2 ||
        count_if(Calls, [](const CallInst *Call) { return !isTask(*Call->getFunction()); }) != 1)
      continue;
    // Each task gets a copy, so a large function is inlined only where that changes a result.
    if (Callee.getInstructionCount() > LargestCopied &&
        Callee.getFnAttribute("target-features") ==
            Calls.front()->getFunction()->getFnAttribute("target-features") &&
        none_of(instructions(Callee), isQuery))
      continue;
    // The original is the function's only call, which is all but always inlined.
    for (CallInst *Call : Calls)
      Call->addFnAttr(Attribute::get(Code.getContext(), "function-inline-threshold",
                                     std::to_string(InlineConstants::LastCallToStaticBonus)));
  }
}

} // namespace specc
