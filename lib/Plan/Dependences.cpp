#include "Plan/Dependences.h"

#include "Analysis/Reductions.h"
#include "Plan/Scratch.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// What each iteration adds to the variable, or 0.
long stepOf(LoadInst &Before, StoreInst &After, ScalarEvolution &Evolution) {
  Value *Stored = After.getValueOperand();
  if (Stored->getType() != Before.getType() || !Evolution.isSCEVable(Before.getType()))
    return 0;
  while (isa<PHINode>(Stored) && cast<PHINode>(Stored)->hasConstantValue())
    Stored = cast<PHINode>(Stored)->hasConstantValue();
  const SCEV *Change =
      Evolution.getMinusSCEV(Evolution.getSCEVAtScope(Stored, nullptr), Evolution.getSCEV(&Before));
  if (isa<SCEVCouldNotCompute>(Change))
    return 0;
  Argument *Count = Before.getFunction()->getArg(1);
  auto ChangeAfter = [&](uint64_t Iterations) {
    ValueToSCEVMapTy Known{{Count, Evolution.getConstant(Count->getType(), Iterations)}};
    return dyn_cast<SCEVConstant>(SCEVParameterRewriter::rewrite(Change, Evolution, Known));
  };
  // A step is only a prediction, so two samples are proof enough.
  constexpr uint64_t Many = 1021;
  const SCEVConstant *One = ChangeAfter(1);
  const SCEVConstant *Several = ChangeAfter(Many);
  return One && Several && One->getAPInt() * Many == Several->getAPInt()
             ? One->getAPInt().trySExtValue().value_or(0)
             : 0;
}

bool isScalar(const Region &Subject, const Place &Bytes) {
  const Object &Holder = Subject.pointers().object(Bytes.Object);
  return Holder.What == Object::Kind::Hidden || (Bytes.Bytes.At.Stride == 0 && !Holder.InRegion);
}

/// Whether the store goes to another element in each iteration of the task's loop.
bool sweeps(Instruction &Step, FunctionEditor &Tools) {
  auto *Store = dyn_cast<StoreInst>(&Step);
  return Store && SCEVExprContains(Tools.get<ScalarEvolutionAnalysis>(*Step.getFunction())
                                       .getSCEV(Store->getPointerOperand()),
                                   [](const SCEV *Part) {
                                     const auto *Moving = dyn_cast<SCEVAddRecExpr>(Part);
                                     return Moving && Moving->getLoop()->isOutermost();
                                   });
}

} // namespace

std::vector<specc_carried> findCarriedVariables(LoopSlice &Steady) {
  Function &Code = Steady.code();
  auto Reductions = findReductions(Code, Steady.tools().get<DominatorTreeAnalysis>(Code));
  std::vector<specc_carried> Found;
  for (const Slot &Variable : Steady.region().loop().Frame) {
    if (Variable.How != Passing::Carried)
      continue;
    std::vector<Instruction *> Accesses = Steady.accesses();
    std::erase_if(Accesses, [&](Instruction *Step) {
      return none_of(memoryOperandsOf(*Step), [&](const MemoryOperand &Operand) {
        std::optional<unsigned> Offset = frameOffsetOf(Operand.Pointer, Code);
        return Offset && *Offset - Variable.Offset < Variable.Size;
      });
    });
    if (Accesses.size() != 2 || !isa<LoadInst>(Accesses[0]) || !isa<StoreInst>(Accesses[1]) ||
        Code.getDataLayout().getTypeStoreSize(Accesses[0]->getType()) != Variable.Size)
      continue;
    specc_carried Entry{Variable.Offset, Variable.Size,
                        stepOf(*cast<LoadInst>(Accesses[0]), *cast<StoreInst>(Accesses[1]),
                               Steady.tools().get<ScalarEvolutionAnalysis>(Code)),
                        Reductions.lookup(Accesses[0])};
    if (Entry.step != 0)
      Entry.fold = SPECC_NO_FOLD;
    if ((Entry.step != 0 || Entry.fold != SPECC_NO_FOLD) && Entry.size <= sizeof(long))
      Found.push_back(Entry);
  }
  return Found;
}

std::vector<LoopCarriedDependence> findDependences(Region &Subject, FunctionEditor &Tools,
                                                   ArrayRef<specc_carried> Carried) {
  Footprint Looked;
  Footprint Summed;
  Footprint Compared;
  std::vector<Places> Written;
  for (Function *Code : Subject.functions()) {
    auto Reductions = findReductions(*Code, Tools.get<DominatorTreeAnalysis>(*Code));
    for (Instruction &Step : instructions(*Code)) {
      Footprint Own = Subject.effects().ownOf(Step);
      (Reductions.lookup(&Step) == SPECC_SUM ? Summed
       : Subject.stampGroupOf(Step) != 0     ? Compared
                                             : Looked)
          .add({Own.Reads, {}, {}});
      if (Code == &Subject.task() && sweeps(Step, Tools))
        continue;
      erase_if(Own.Writes, [&](const Place &Bytes) { return Subject.isLocal(Bytes.Object); });
      // The objects that a library call writes are separate dependences; a pointer's
      // several targets are one.
      if (isa<StoreInst>(Step))
        Written.push_back(Own.Writes);
      else
        for (const Place &Bytes : Own.Writes)
          Written.push_back({Bytes});
    }
  }

  ScratchFinder Order(Subject, Tools);
  std::vector<LoopCarriedDependence> Dependences;
  for (const Places &Where : Written) {
    bool IsLooked = Subject.effects().overlap(Where, Looked.Reads);
    bool IsCompared = Subject.effects().overlap(Where, Compared.Reads);
    if (!IsLooked && !IsCompared && !Subject.effects().overlap(Where, Summed.Reads))
      continue;
    if (any_of(Dependences,
               [&](const LoopCarriedDependence &Known) { return Known.Where == Where; }))
      continue;
    const Place &First = Where.front();
    LoopCarriedDependence Added{Where, Subject.nameOf(First), isScalar(Subject, First),
                                IsLooked     ? Treatment::Speculated
                                : IsCompared ? Treatment::Stamped
                                             : Treatment::Folded};
    if (Subject.isFrame(First.Object) && any_of(Carried, [&](const specc_carried &Variable) {
          return Variable.step != 0 && First.Bytes.At == Offsets{Variable.offset, 0};
        }))
      Added.How = Treatment::Stepped;
    else if (Added.How != Treatment::Stamped && Order.isScratch(Where))
      Added.How = Treatment::Scratch;
    Dependences.push_back(std::move(Added));
  }
  std::ranges::stable_partition(Dependences, &LoopCarriedDependence::Scalar);
  return Dependences;
}

} // namespace specc
