#include "Plan/EarlyReads.h"

#include "Plan/Tracking.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

constexpr uint64_t LargestCopy = 256;

/// Whether it is a fixed part of a variable, which is there whichever way a branch goes.
bool isVariable(const Value *Pointer, const LoopSlice &Head) {
  const Value *Base = Pointer->stripInBoundsConstantOffsets();
  const auto *Captured = dyn_cast<LoadInst>(Base);
  if (!Captured)
    return isa<GlobalVariable, Argument>(Base) ||
           (isa<AllocaInst>(Base) && cast<AllocaInst>(Base)->isStaticAlloca());
  std::optional<unsigned> Offset = frameOffsetOf(Captured->getPointerOperand(), Head.code());
  return any_of(Head.region().loop().Frame, [&](const Slot &Each) {
    return Each.Offset == Offset && Each.How == Passing::ByAddress;
  });
}

/// Makes it a load and a store, and returns the load.
Instruction *splitCopy(MemTransferInst &Copy, uint64_t Size, LoopSlice &Head) {
  IRBuilder<> Builder(&Copy);
  Instruction *Load = Builder.CreateAlignedLoad(FixedVectorType::get(Builder.getInt8Ty(), Size),
                                                Copy.getRawSource(), Align());
  Instruction *Store = Builder.CreateAlignedStore(Load, Copy.getRawDest(), Align());
  Footprint Whole = Head.footprintOf(&Copy);
  for (Instruction *Half : {Load, Store})
    copyTracking(Copy, *Half);
  Head.setFootprint(Load, {Whole.Reads, {}, {}});
  Head.setFootprint(Store, {{}, Whole.Writes, {}});
  Copy.eraseFromParent();
  return Load;
}

/// With the steps from its variable to its address.
void moveBefore(Instruction &Step, Instruction &Branch) {
  for (Value *Operand : Step.operands())
    if (auto *Source = dyn_cast<Instruction>(Operand);
        Source && Source->getParent() == Step.getParent() && !isa<PHINode>(Source))
      moveBefore(*Source, Branch);
  Step.moveBefore(&Branch);
  for (unsigned Promise : {LLVMContext::MD_noundef, LLVMContext::MD_range, LLVMContext::MD_nonnull})
    Step.setMetadata(Promise, nullptr);
}

} // namespace

void readScratchEarly(LoopSlice &Head, ArrayRef<LoopCarriedDependence> Dependences) {
  const Footprints &Effects = Head.region().effects();
  const LoopInfo &Loops = Head.tools().get<LoopAnalysis>(Head.code());
  for (BasicBlock &Part : Head.code()) {
    BasicBlock *Before = Part.getSinglePredecessor();
    if (!Before || Before->getSingleSuccessor() ||
        Loops.getLoopFor(Before) != Loops.getLoopFor(&Part))
      continue;
    Footprint Earlier;
    for (Instruction *Step : to_vector(make_pointer_range(Part))) {
      Footprint Own = Head.footprintOf(Step);
      bool IsScratch =
          !Effects.overlap(Own.Reads, Earlier.Writes) &&
          any_of(Dependences, [&](const LoopCarriedDependence &Each) {
            return Each.How == Treatment::Scratch && Effects.overlap(Each.Where, Own.Reads);
          });
      Earlier.add(Own);
      if (!IsScratch || !isa<LoadInst, MemTransferInst>(Step) || Step->isVolatile() ||
          Step->isAtomic())
        continue;
      MemoryOperand Read = memoryOperandsOf(*Step).front();
      const auto *Size = dyn_cast<ConstantInt>(Read.Size);
      if (!Size || Size->isZero() || Size->getValue().ugt(LargestCopy) ||
          !isVariable(Read.Pointer, Head))
        continue;
      if (auto *Copy = dyn_cast<MemTransferInst>(Step))
        Step = splitCopy(*Copy, Size->getZExtValue(), Head);
      moveBefore(*Step, *Before->getTerminator());
    }
  }
}

} // namespace specc
