#include "Outline/Settling.h"

#include "Analysis/Facts.h"
#include "IR/FunctionEditor.h"

#include <llvm/Analysis/MemoryBuiltins.h>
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

} // namespace

bool settle(Function &Copy) {
  bool Unoptimized = Copy.hasOptNone();
  Copy.removeFnAttr(Attribute::OptimizeNone);
  bool HasConstants = useConstants(Copy);
  for (Instruction *Step : instructionsOf(Copy)) {
    auto *Call = dyn_cast<CallInst>(Step);
    if (!Call)
      continue;
    if (Call->getIntrinsicID() == Intrinsic::fmuladd)
      settleMultiplyAdd(*cast<IntrinsicInst>(Call));
    else if (is_contained({Intrinsic::is_constant, Intrinsic::objectsize}, Call->getIntrinsicID()))
      settleQuestion(*cast<IntrinsicInst>(Call));
    else if (libraryCalleeOf(*Call) && libraryCalleeOf(*Call)->allocates())
      keepFailure(*Call);
    else if (mustCallLibrary(*Call, Unoptimized))
      Call->addFnAttr(Attribute::NoBuiltin);
  }
  return Unoptimized || HasConstants;
}

} // namespace specc
