#include "Plan/Wavefront.h"

#include "IR/Latches.h"
#include "Plan/Proofs/Directions.h"
#include "Plan/Proofs/InPlace.h"
#include "Plan/Proofs/Strands.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

/// Of the iteration's time.
constexpr double LargestWavefrontTail = 0.45;

/// The step with which some outermost loop walks along that memory, or 0.
uint64_t elementSizeOf(const Places &Row, LoopSlice &Iteration) {
  auto &Evolution = Iteration.tools().get<ScalarEvolutionAnalysis>(Iteration.code());
  for (Instruction *Step : Iteration.accesses()) {
    const Footprint &Touched = Iteration.footprintOf(Step);
    Value *Pointer = getLoadStorePointerOperand(Step);
    const auto *Moving = Pointer ? dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(Pointer)) : nullptr;
    if (!Moving || !Moving->getLoop()->isOutermost() ||
        !Iteration.region().effects().overlap(Row,
                                              isa<LoadInst>(Step) ? Touched.Reads : Touched.Writes))
      continue;
    if (const auto *Stride = dyn_cast<SCEVConstant>(Moving->getStepRecurrence(Evolution)))
      return Stride->getAPInt().abs().getZExtValue();
  }
  return 0;
}

void expand(MemIntrinsic &Copy, uint64_t Unit) {
  IRBuilder<> Builder(&Copy);
  Value *Count = Builder.CreateExactUDiv(Copy.getLength(), Builder.getInt64(Unit));
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(
      Count, SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Count), &Copy, false));
  Copy.moveBefore(Body);
  Builder.SetInsertPoint(&Copy);
  Value *Offset = Builder.CreateNUWMul(Index, Builder.getInt64(Unit));
  Copy.setLength(Builder.getInt64(Unit));
  Copy.setAttributes({});
  Copy.setDest(Builder.CreateInBoundsPtrAdd(Copy.getRawDest(), Offset));
  if (auto *Move = dyn_cast<MemCpyInst>(&Copy))
    Move->setSource(Builder.CreateInBoundsPtrAdd(Move->getRawSource(), Offset));
}

Slice operandsBehind(Value *Node) {
  Slice Found;
  if (auto *Step = dyn_cast<Instruction>(Node))
    Found.insert(Step);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Value *Operand : Found[Next]->operands())
      if (auto *Source = dyn_cast<Instruction>(Operand))
        Found.insert(Source);
  return Found;
}

Constant *identityOf(specc_fold How, Type *Own) {
  if (How >= SPECC_FLOAT_MIN)
    return ConstantFP::getInfinity(Own, How == SPECC_FLOAT_MAX);
  bool Lowers = How == SPECC_SIGNED_MIN || How == SPECC_UNSIGNED_MIN;
  bool Signed = How == SPECC_SIGNED_MIN || How == SPECC_SIGNED_MAX;
  unsigned Width = Own->getIntegerBitWidth();
  return ConstantInt::get(Own, Lowers ? APSInt::getMaxValue(Width, !Signed)
                                      : APSInt::getMinValue(Width, !Signed));
}

/// The iteration folds its own values, so that the tail has only their total to fold.
void foldApart(LoopSlice &Steady, const specc_carried &Variable) {
  constexpr std::array Improves{CmpInst::ICMP_SLT, CmpInst::ICMP_SGT, CmpInst::ICMP_ULT,
                                CmpInst::ICMP_UGT, CmpInst::FCMP_OLT, CmpInst::FCMP_OGT};
  for (Instruction *Step : instructionsOf(Steady.code())) {
    Value *Pointer = getLoadStorePointerOperand(Step);
    if (!Pointer || frameOffsetOf(Pointer, Steady.code()) != Variable.offset)
      continue;
    if (isa<LoadInst>(Step)) {
      replaceInstruction(*Step, identityOf(Variable.fold, Step->getType()));
      continue;
    }
    IRBuilder<> Builder(Step);
    Value *Own = Step->getOperand(0);
    Value *Total = Builder.CreateAlignedLoad(Own->getType(), Pointer, getLoadStoreAlignment(Step));
    Step->setOperand(
        0, Variable.fold == SPECC_SUM
               ? Builder.CreateAdd(Total, Own)
               : Builder.CreateSelect(
                     Builder.CreateCmp(Improves[Variable.fold - SPECC_SIGNED_MIN], Own, Total), Own,
                     Total));
  }
}

class WavefrontTailPlanner {
public:
  explicit WavefrontTailPlanner(LoopSlice &Iteration)
      : Iteration(Iteration), Subject(Iteration.region()),
        Loops(Iteration.tools().get<LoopAnalysis>(Iteration.code())),
        Evolution(Iteration.tools().get<ScalarEvolutionAnalysis>(Iteration.code())) {}

  std::optional<WavefrontTail> run();

private:
  bool findFrameStores();
  bool isInFrame(const Places &Where) const {
    return any_of(Where, [&](const Place &Bytes) { return Subject.isFrame(Bytes.Object); });
  }
  bool needsSharedMemory(const Slice &Steps) const {
    return any_of(Steps, [&](const Instruction *Step) { return isPinned(*Step, Iteration); });
  }
  bool repeats(Instruction &Step, unsigned Depth = 0);
  std::optional<WavefrontTail> around(const Places &Memory);

  LoopSlice &Iteration;
  const Region &Subject;
  const LoopInfo &Loops;
  ScalarEvolution &Evolution;
  Slice FrameStores;
};

/// Each part has a frame of its own, so none may pass on a pointer to a variable that changes.
bool WavefrontTailPlanner::findFrameStores() {
  Places Written;
  for (Instruction *Step : Iteration.accesses())
    if (const Places &Writes = Iteration.footprintOf(Step).Writes; isInFrame(Writes)) {
      FrameStores.insert(Step);
      append_range(Written, Writes);
    }
  return all_of(Iteration.accesses(), [&](Instruction *Step) {
    const Value *Pointer = getLoadStorePointerOperand(Step);
    return (Pointer && frameOffsetOf(Pointer, Iteration.code())) ||
           (!FrameStores.contains(Step) &&
            !Subject.effects().overlap(Iteration.footprintOf(Step).Reads, Written));
  });
}

/// Counters cost less to compute again than to log.
bool WavefrontTailPlanner::repeats(Instruction &Step, unsigned Depth) {
  constexpr unsigned MostSteps = 4;
  const Loop *Around = Loops.getLoopFor(Step.getParent());
  if (Step.getType()->isPointerTy() && frameOffsetOf(&Step, Iteration.code()))
    return true;
  if (isa<LoadInst>(Step))
    return !Around && frameOffsetOf(Step.getOperand(0), Iteration.code());
  if (Around && Evolution.isSCEVable(Step.getType()) &&
      isa<SCEVAddRecExpr>(Evolution.getSCEV(&Step)))
    return true;
  return (isa<ICmpInst, CastInst>(Step) ||
          (!Around && isa<BinaryOperator, GetElementPtrInst>(Step))) &&
         Depth < MostSteps &&
         all_of(
             Step.operands(),
             [&](Value *Operand) {
               auto *Source = dyn_cast<Instruction>(Operand);
               return !Source || (Around && !Around->contains(Source)) ||
                      repeats(*Source, Depth + 1);
             });
}

std::optional<WavefrontTail> WavefrontTailPlanner::around(const Places &Memory) {
  std::optional<Slice> Ordered = OrderedPart(Iteration, Handover::Nothing).around(Memory);
  if (!Ordered || any_of(*Ordered, [](const Instruction *Step) {
        return isRequirement(*Step) || isa<ReturnInst>(Step);
      }))
    return std::nullopt;
  Replay Parts(Iteration, *Ordered, FrameStores, [&](Instruction &Step) { return repeats(Step); });
  if (Parts.shareOf(Iteration) > LargestWavefrontTail)
    return std::nullopt;
  return WavefrontTail{std::move(*Ordered), std::move(Parts)};
}

std::optional<WavefrontTail> WavefrontTailPlanner::run() {
  constexpr size_t MostCandidates = 16;
  if (!findFrameStores())
    return std::nullopt;
  Places Memory;
  // What would cost the inspector an inner loop, or would chain each iteration to the last's end.
  std::vector<Places> Candidates;
  for (Instruction *Step : Iteration.accesses()) {
    const Places &Writes = Iteration.footprintOf(Step).Writes;
    bool IsCandidate = false;
    if (FrameStores.contains(Step)) {
      Slice Sources;
      Sources.insert(Step);
      Iteration.closeBackward(Sources);
      if (needsSharedMemory(Sources))
        append_range(Memory, Writes);
      else
        IsCandidate =
            any_of(Sources, [&](Instruction *Each) { return Loops.getLoopFor(Each->getParent()); });
    } else if (isa<StoreInst>(Step) && isPinned(*Step, Iteration)) {
      IsCandidate = all_of(Writes, [](const Place &Bytes) { return Bytes.Bytes.At.Stride == 0; }) ||
                    needsSharedMemory(operandsBehind(Step->getOperand(1)));
    }
    if (IsCandidate && !is_contained(Candidates, Writes) && Candidates.size() < MostCandidates)
      Candidates.push_back(Writes);
  }
  std::optional<WavefrontTail> Best = around(Memory);
  for (const Places &Each : Candidates) {
    Places Wider = Memory;
    append_range(Wider, Each);
    if (std::optional<WavefrontTail> Larger = Best ? around(Wider) : std::nullopt) {
      Memory = std::move(Wider);
      Best = std::move(Larger);
    }
  }
  return Best;
}

} // namespace

bool mayNeedWavefront(Region &Subject, FunctionEditor &Tools, bool HasInspector) {
  Function &Task = Subject.task();
  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Task);
  if (Loops.getLoopsInPreorder().size() == Loops.getTopLevelLoops().size() ||
      Subject.touches(HiddenState::Errno) || !hasOnlyMemoryEffects(Subject.functions()))
    return false;
  auto &Evolution = Tools.get<ScalarEvolutionAnalysis>(Task);
  DenseSet<const SCEV *> Stored;
  for (Instruction &Step : instructions(Task))
    if (isa<StoreInst>(Step) && HasInspector)
      Stored.insert(Evolution.getSCEV(Step.getOperand(1)));
  return any_of(instructions(Task), [&](Instruction &Step) {
    return isa<LoadInst>(Step) && Loops.getLoopDepth(Step.getParent()) > 1 &&
           isContended(Subject.effects().ownOf(Step).Reads, Subject) &&
           !Stored.contains(Evolution.getSCEV(Step.getOperand(0)));
  });
}

Function &makeSingleIteration(Region &Subject, FunctionEditor &Tools, Costs &Prices) {
  LoopSlice Steady(Subject, Tools, Prices);
  Steady.assumeNoExit();
  for (const specc_carried &Variable : Subject.loop().How.Carried)
    if (Variable.fold != SPECC_NO_FOLD)
      foldApart(Steady, Variable);
  Function &Code = Steady.release();
  Argument *Count = Code.getArg(1);
  Count->replaceAllUsesWith(ConstantInt::get(Count->getType(), 1));
  removePauses(Code);
  // Its parts will use the frame in other ways, and return other values.
  Code.setAttributes(
      AttributeList::get(Code.getContext(), Code.getAttributes().getFnAttrs(), {}, {}));
  Code.setMemoryEffects(MemoryEffects::unknown());
  Code.addParamAttr(0, Attribute::NoAlias);
  Tools.simplify(Code);
  Tools.normalize(Code);
  leaveLoopsAtLatches(Code, Tools);
  countDirectedLoops(Code, Tools);
  return Code;
}

void expandRowCopies(LoopSlice &Iteration) {
  Function &Code = Iteration.code();
  const LoopInfo &Loops = Iteration.tools().get<LoopAnalysis>(Code);
  auto &Evolution = Iteration.tools().get<ScalarEvolutionAnalysis>(Code);
  std::vector<std::pair<MemIntrinsic *, uint64_t>> Rows;
  for (Instruction *Step : Iteration.accesses()) {
    auto *Copy = dyn_cast<MemIntrinsic>(Step);
    if (!Copy || isa<MemMoveInst>(Copy) || Loops.getLoopFor(Step->getParent()) ||
        !isPinned(*Step, Iteration) || !Copy->getLength()->getType()->isIntegerTy(64))
      continue;
    uint64_t Unit = elementSizeOf(Iteration.footprintOf(Step).Writes, Iteration);
    const SCEV *Length = Evolution.getSCEV(Copy->getLength());
    if (Unit != 0 && Evolution.getConstantMultiple(Length).urem(Unit) == 0 &&
        Evolution.getUnsignedRangeMax(Length).ugt(Costs::UsualTrips * Unit))
      Rows.emplace_back(Copy, Unit);
  }
  for (auto [Copy, Unit] : Rows)
    expand(*Copy, Unit);
  Iteration.tools().normalize(Code);
  Iteration.reanalyze();
}

std::optional<WavefrontTail> planWavefrontTail(LoopSlice &Iteration) {
  return WavefrontTailPlanner(Iteration).run();
}

} // namespace specc
