#include "Instrument/Audit.h"

#include "Instrument/Instrument.h"

using namespace llvm;

namespace specc {
namespace {

void report(StringRef Auditor, Instruction &Step, const MemoryOperand &Operand, unsigned Site) {
  // A chunk's only atomic operations add to counters.
  specc_use Use = isa<AtomicRMWInst>(Step) ? SPECC_ADDS
                  : Operand.Writes         ? SPECC_WRITES
                                           : SPECC_READS;
  IRBuilder<> Builder(&Step);
  markUntracked(
      *callRuntime(Builder, Auditor, Builder.getVoidTy(),
                   {Operand.Pointer, Builder.CreateZExtOrTrunc(Operand.Size, Builder.getInt64Ty()),
                    Builder.getInt32(Use), Builder.getInt32(Site)}));
}

} // namespace

void auditUntracked(Function &Code) {
  for (Instruction *Step : instructionsOf(Code)) {
    // What has no site is the compiler's own, such as a head's log.
    Tracking How = trackingOf(*Step);
    for (const MemoryOperand &Operand : memoryOperandsOf(*Step))
      if (How.Site != 0 && (Operand.Writes ? How.Writes : How.Reads) == 0)
        report("specc_audit_untracked", *Step, Operand, How.Site);
    if (How.Site == 0 || !readsUntrackedText(*Step))
      continue;
    // The first byte tells the object.
    for (Value *Text : cast<CallInst>(Step)->args())
      if (Text->getType()->isPointerTy())
        report("specc_audit_untracked", *Step,
               {Text, ConstantInt::get(Type::getInt64Ty(Step->getContext()), 1), false}, How.Site);
  }
}

void auditInPlace(Function &Version, FunctionEditor &Tools, TrackingMarker &Sites) {
  DenseMap<Function *, Function *> Copies;
  std::vector<Function *> Audited = reachableFrom(Version);
  for (Function *&Each : Audited)
    Each = Copies[Each] =
        Each == &Version ? Each : &Tools.copy(*Each, Each->getName() + ".audited");
  for (Function *Each : Audited) {
    redirectCalls(*Each, Copies);
    for (Instruction *Step : instructionsOf(*Each))
      for (const MemoryOperand &Operand : memoryOperandsOf(*Step))
        report("specc_audit_in_place", *Step, Operand,
               Sites.siteFor({"memory", sourceLineOf(*Step)}));
    forgetPromises(*Each);
    Tools.changed(*Each);
  }
}

} // namespace specc
