#include "Analysis/Subscripts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace specc {
namespace {

std::optional<SubscriptBound> boundOfOne(Value *Pointer, ScalarEvolution &Evolution) {
  constexpr unsigned MostBits = 31;
  const SCEV *Address = Evolution.getSCEV(Pointer);
  const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Address));
  if (!Base)
    return std::nullopt;
  const SCEV *Distance = Evolution.removePointerBase(Address);
  ConstantRange Range = Evolution.getSignedRange(Distance);
  if (Range.isEmptySet() || Range.getMinSignedBits() > MostBits)
    return std::nullopt;
  return SubscriptBound{Base->getValue(), Range.getSignedMin().getSExtValue(),
                        Range.getSignedMax().getSExtValue(),
                        int64_t(1) << std::min(Evolution.getMinTrailingZeros(Distance), MostBits)};
}

} // namespace

SmallVector<Value *, 2> choicesOf(const Value *Pointer) {
  if (const auto *Join = dyn_cast<PHINode>(Pointer))
    return {Join->op_begin(), Join->op_end()};
  if (const auto *Choice = dyn_cast<SelectInst>(Pointer))
    return {Choice->getOperand(1), Choice->getOperand(2)};
  return {const_cast<Value *>(Pointer)};
}

std::optional<SubscriptBound> boundOf(Value *Pointer, ScalarEvolution &Evolution) {
  std::optional<SubscriptBound> All;
  for (Value *Choice : choicesOf(Pointer)) {
    std::optional<SubscriptBound> One = boundOfOne(Choice, Evolution);
    if (!One || (All && All->Base != One->Base))
      return boundOfOne(Pointer, Evolution);
    All = !All ? *One
               : SubscriptBound{One->Base, std::min(All->Least, One->Least),
                                std::max(All->Most, One->Most), std::min(All->Unit, One->Unit)};
  }
  return All;
}

} // namespace specc
