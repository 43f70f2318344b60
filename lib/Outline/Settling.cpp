#include "Outline/Settling.h"

#include "Analysis/Facts.h"
#include "Hooks/Choices.h"
#include "IR/FunctionEditor.h"

#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

/// LLVM folds a multiply-add of constants as fused, and a product of constants as
/// unfused, whatever the processor does. So it is settled here, where the
/// original has been folded as far as it will be.
void settleMultiplyAdd(IntrinsicInst &Call) {
  StringRef Features = Call.getFunction()->getFnAttribute("target-features").getValueAsString();
  Type *Scalar = Call.getType()->getScalarType();
  IRBuilder<> Builder(&Call);
  Builder.setFastMathFlags(Call.getFastMathFlags());
  SmallVector<Value *, 3> Operands(Call.args());
  if (Features.contains("+fma") && (Scalar->isFloatTy() || Scalar->isDoubleTy()))
    replaceInstruction(Call, Builder.CreateIntrinsic(Intrinsic::fma, Call.getType(), Operands));
  else
    replaceInstruction(
        Call, Builder.CreateFAdd(Builder.CreateFMul(Operands[0], Operands[1]), Operands[2]));
}

/// They answer by what inlining has shown, and a copy is inlined further than its original.
void settleQuestion(IntrinsicInst &Call) {
  replaceInstruction(Call, Call.getIntrinsicID() == Intrinsic::is_constant
                               ? ConstantInt::getFalse(Call.getContext())
                               : lowerObjectSizeCall(&Call, Call.getDataLayout(), nullptr, true));
}

/// Whether the optimizer's own way to do it, once inlining has shown it the arguments, may differ
/// from the library's: in rounding, in the size of a comparison's result, or in when it flushes.
bool mustCallLibrary(const CallInst &Call, bool Unoptimized) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.consume_front("llvm."))
    return is_contained(
        {"sin", "cos", "tan", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "powi"},
        Name.split('.').first);
  const LibraryFunction *Library = libraryCalleeOf(Call);
  if (!Library)
    return Call.getCalledFunction() && Call.getCalledFunction()->isDeclaration();
  if (Unoptimized)
    return true;
  // For a size that the original knew, Clang has a way of its own too.
  if (Library->ComparesBytes)
    return !isa<Constant>(Call.getArgOperand(2));
  return (isMathFunction(Name) && !Name.starts_with("sqrt")) || Name.ends_with("cmp") ||
         Library->Hidden == HiddenState::Output;
}

/// The optimizer deletes an allocation that is only tested, and takes it to have succeeded. It
/// leaves a reallocation alone.
void keepFailure(CallInst &Allocation) {
  constexpr uint64_t SurelyAvailable = 1 << 16;
  if (any_of(Allocation.args(), [&](const Use &Given) {
        const auto *Size = dyn_cast<ConstantInt>(Given);
        return Given->getType()->isIntegerTy() && (!Size || Size->getValue().ugt(SurelyAvailable));
      }))
    Allocation.addFnAttr(Attribute::get(Allocation.getContext(), Attribute::AllocKind,
                                        uint64_t(AllocFnKind::Realloc)));
}

void fence(Use &Operand) {
  IRBuilder<> Builder(cast<Instruction>(Operand.getUser()));
  Operand = Builder.CreateArithmeticFence(Operand, Operand->getType());
}

/// The optimizer's 0 / 0, and its product of a NaN and -1, have another sign than the processor's.
/// So it must not learn such an operand where the original did not know it.
void fenceOperands(Instruction &Step, bool Unoptimized) {
  if (Step.getOpcode() == Instruction::FDiv && !isa<Constant>(Step.getOperand(1)))
    fence(Step.getOperandUse(1));
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Step);
  if (Step.getOpcode() == Instruction::FMul ||
      (Builtin && Builtin->getIntrinsicID() == Intrinsic::fmuladd))
    for (unsigned Index : {0, 1})
      if (Unoptimized || isa<Argument, SIToFPInst>(Step.getOperand(Index)))
        fence(Step.getOperandUse(Index));
}

bool isOrdinary(const Constant &Number) {
  const auto *Scalar = dyn_cast<ConstantFP>(&Number);
  return Scalar && Scalar->getValue().isFiniteNonZero() && !Scalar->isExactlyValue(-1);
}

} // namespace

void releaseOperands(Module &Code) {
  for (Function &Declared : Code) {
    if (Declared.getIntrinsicID() != Intrinsic::arithmetic_fence)
      continue;
    for (User *Taker : make_early_inc_range(Declared.users())) {
      auto &Fence = *cast<CallInst>(Taker);
      if (Fence.hasAllowReassoc()) // The program's own.
        continue;
      Value *Operand = Fence.getArgOperand(0);
      if (auto *Number = dyn_cast<Constant>(Operand); Number && !isOrdinary(*Number)) {
        auto *Hidden = new GlobalVariable(Code, Number->getType(), true,
                                          GlobalValue::InternalLinkage, Number, "specc_number");
        Hidden->setExternallyInitialized(true);
        Operand = IRBuilder<>(&Fence).CreateLoad(Number->getType(), Hidden);
      }
      replaceInstruction(Fence, Operand);
    }
  }
}

bool settle(Function &Copy) {
  bool Unoptimized = Copy.hasOptNone();
  Copy.removeFnAttr(Attribute::OptimizeNone);
  // So that a fortified call whose object has no known size becomes the plain one.
  bool HasConstants = any_of(instructions(Copy), isQuery);
  HasConstants |= useConstants(Copy);
  for (Instruction *Step : instructionsOf(Copy)) {
    auto *Call = dyn_cast<CallInst>(Step);
    fenceOperands(*Step, Unoptimized);
    if (!Call)
      continue;
    if (Call->getIntrinsicID() == Intrinsic::fmuladd)
      settleMultiplyAdd(*cast<IntrinsicInst>(Call));
    else if (isQuery(*Call))
      settleQuestion(*cast<IntrinsicInst>(Call));
    else if (libraryCalleeOf(*Call) && libraryCalleeOf(*Call)->allocates())
      keepFailure(*Call);
    else if (mustCallLibrary(*Call, Unoptimized))
      Call->addFnAttr(Attribute::NoBuiltin);
  }
  return Unoptimized || HasConstants;
}

} // namespace specc
