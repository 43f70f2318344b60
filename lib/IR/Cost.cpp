#include "IR/Cost.h"

#include "Analysis/Footprint.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

bool isFree(const IntrinsicInst &Call) {
  return Call.isAssumeLikeIntrinsic() || Call.getIntrinsicID() == Intrinsic::arithmetic_fence;
}

} // namespace

double Costs::ofOne(const Instruction &Step) {
  constexpr double Division = 10;
  constexpr double LibraryCall = 30;
  constexpr double Formatting = 100;
  constexpr double Recursion = 10'000;
  if (Function *Callee = definedCalleeOf(Step)) {
    if (Callees.try_emplace(Callee, Recursion).second) {
      double Cost = ofCall(*Callee);
      Callees[Callee] = Cost;
    }
    return Callees[Callee] * (libraryCalleeOf(cast<CallBase>(Step)) ? UsualTrips * UsualTrips : 1);
  }
  if (const auto *Builtin = dyn_cast<IntrinsicInst>(&Step))
    return isa<MemIntrinsic>(Builtin) ? LibraryCall : isFree(*Builtin) ? 0 : 1;
  if (const auto *Call = dyn_cast<CallBase>(&Step)) {
    StringRef Name = Call->getCalledOperand()->getName();
    if (Name.starts_with("specc_"))
      return 1;
    const LibraryFunction *Library = libraryCalleeOf(*Call);
    if (Library && Library->isForeign()) // Nobody knows how long it takes.
      return Recursion;
    if (Library && is_contained({HiddenState::Random, HiddenState::Rand48}, Library->Hidden))
      return Division;
    return Call->getFunctionType()->isVarArg() ? Formatting : LibraryCall;
  }
  if (Step.isIntDivRem() || Step.getOpcode() == Instruction::FDiv)
    return Division;
  return isa<PHINode, CastInst, GetElementPtrInst, AllocaInst>(Step) ? 0.25 : 1;
}

DenseMap<const Instruction *, double> Costs::within(Function &Code) {
  constexpr unsigned MostTrips = 100'000;
  auto &Loops = Tools.get<LoopAnalysis>(Code);
  auto &Evolution = Tools.get<ScalarEvolutionAnalysis>(Code);
  DenseMap<const Instruction *, double> Each;
  for (BasicBlock &Part : Code) {
    double Frequency = 1;
    for (Loop *Around = Loops.getLoopFor(&Part); Around; Around = Around->getParentLoop()) {
      unsigned Trips = Evolution.getSmallConstantTripCount(Around);
      Frequency *= Trips == 0 ? UsualTrips : std::min(Trips, MostTrips);
    }
    for (const Instruction &Step : Part)
      Each[&Step] = Frequency * ofOne(Step);
  }
  return Each;
}

double Costs::ofCall(Function &Code) {
  DenseMap<const Instruction *, double> Each = within(Code);
  double Total = 0;
  for (const Instruction *Step : instructionsOf(Code))
    Total += Each[Step];
  return Total;
}

} // namespace specc
