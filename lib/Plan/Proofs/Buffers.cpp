#include "Plan/Proofs/Buffers.h"

#include "IR/Exits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

/// The start of the object that the pointer is in, if that is known before the slice's loop.
/// The pointer is one of the region's task, and the result one of the slice.
Value *startOf(Value *Pointer, LoopSlice &Steady, const Instruction &BeforeLoop) {
  Region &Subject = Steady.region();
  auto &Evolution = Steady.tools().get<ScalarEvolutionAnalysis>(Subject.task());
  const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Evolution.getSCEV(Pointer)));
  if (!Base || any_of(Subject.pointers().targetsOf(Base->getValue()), [](const Target &Each) {
        return Each.Object == Unknown || Each.At != Offsets();
      }))
    return nullptr;
  Value *Start =
      isa<GlobalVariable>(Base->getValue()) ? Base->getValue() : Steady.copyOf(Base->getValue());
  return Start && Steady.tools()
                      .get<DominatorTreeAnalysis>(Steady.code())
                      .dominates(Start, &BeforeLoop)
             ? Start
             : nullptr;
}

} // namespace

DenseSet<const Instruction *> requireSeparateBuffers(LoopSlice &Steady) {
  Region &Subject = Steady.region();
  DenseSet<const Instruction *> Separate;
  const std::vector<Loop *> &Outermost =
      Steady.tools().get<LoopAnalysis>(Steady.code()).getTopLevelLoops();
  if (Outermost.size() != 1 || !Outermost.front()->getLoopPreheader())
    return Separate;
  Instruction &BeforeLoop = *Outermost.front()->getLoopPreheader()->getTerminator();

  // A writer whose object is not known has a null start.
  std::vector<std::pair<Value *, Places>> Writers;
  for (Instruction &Step : instructions(Subject.task()))
    if (Places Written = Subject.effects().of(Step).Writes; !Written.empty())
      Writers.emplace_back(isa<StoreInst, MemIntrinsic>(Step)
                               ? startOf(memoryOperandsOf(Step).back().Pointer, Steady, BeforeLoop)
                               : nullptr,
                           std::move(Written));

  SetVector<std::pair<Value *, Value *>> Compared;
  for (Instruction &Step : instructions(Subject.task())) {
    Instruction *Load = isa<LoadInst>(Step) ? Steady.copyOf(&Step) : nullptr;
    Value *Read = Load ? startOf(Step.getOperand(0), Steady, BeforeLoop) : nullptr;
    if (!Read)
      continue;
    SmallVector<std::pair<Value *, Value *>> Needed;
    for (const auto &[Start, Written] : Writers)
      if (Subject.effects().overlap(Steady.footprintOf(Load).Reads, Written))
        Needed.emplace_back(Read, Start);
    if (any_of(Needed, [](const auto &Pair) { return !Pair.second || Pair.second == Pair.first; }))
      continue;
    Compared.insert(Needed.begin(), Needed.end());
    Separate.insert(Load);
  }
  IRBuilder<> Builder(&BeforeLoop);
  for (auto [Read, Written] : Compared)
    require(Builder, Builder.CreateICmpNE(Read, Written), "reads the buffer that it writes");
  return Separate;
}

} // namespace specc
