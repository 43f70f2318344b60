#include "Plan/Tracking.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/SHA1.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef MarkName = "specc.tracking";
constexpr uint64_t AnyObject = ~uint64_t(0);

void setMark(Instruction &Step, const Tracking &How) {
  if (!Step.mayReadOrWriteMemory())
    return;
  SmallVector<Metadata *, 4> Fields;
  for (uint64_t Field :
       {How.Reads, How.Writes, uint64_t(How.Private), uint64_t(How.Site), uint64_t(How.StampGroup)})
    Fields.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(Step.getContext()), Field)));
  Step.setMetadata(MarkName, MDNode::get(Step.getContext(), Fields));
}

/// A variable is copied from and to the frame at the task's ends. The source that
/// answers for that is where its value is first used, or last computed.
const Instruction *sourceOfFrameAccess(const Instruction &Step) {
  SetVector<const Value *> Found;
  Found.insert(isa<StoreInst>(Step) ? Step.getOperand(0) : &Step);
  for (size_t Next = 0; Next < Found.size(); ++Next) {
    const auto *Each = dyn_cast<Instruction>(Found[Next]);
    if (!Each || (isa<LoadInst>(Each) && Each != &Step))
      continue;
    if (Each != &Step && !isa<PHINode, CastInst>(Each) && sourceLineOf(*Each) != "unknown")
      return Each;
    if (isa<StoreInst>(Step))
      Found.insert(Each->op_begin(), Each->op_end());
    else
      Found.insert(Each->user_begin(), Each->user_end());
  }
  return &Step;
}

void setMarks(Function &Code, ArrayRef<Tracking> Decisions) {
  for (auto [Step, How] : zip_equal(instructionsOf(Code), Decisions))
    setMark(*Step, How);
}

} // namespace

Tracking trackingOf(const Instruction &Step) {
  const MDNode *Mark = Step.getMetadata(MarkName);
  if (!Mark)
    return Step.mayReadOrWriteMemory() && !Step.isLifetimeStartOrEnd()
               ? Tracking{AnyObject, AnyObject}
               : Tracking();
  auto Field = [&](unsigned Index) {
    return mdconst::extract<ConstantInt>(Mark->getOperand(Index))->getZExtValue();
  };
  return {Field(0), Field(1), Field(2) != 0, unsigned(Field(3)), unsigned(Field(4))};
}

bool readsUntrackedText(const Instruction &Step) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  const LibraryFunction *Library = Call ? libraryCalleeOf(*Call) : nullptr;
  return Library && Library->OnlyReadsText && trackingOf(Step).Reads == 0;
}

void copyTracking(const Instruction &From, Instruction &To) { setMark(To, trackingOf(From)); }
void markUntracked(Instruction &Step) { setMark(Step, {}); }

unsigned TrackingMarker::siteFor(Site Access) {
  auto [Entry, IsNew] = SiteNumbers.try_emplace(Access, Sites.size());
  if (IsNew)
    Sites.push_back(std::move(Access));
  return Entry->second;
}

std::vector<Tracking> TrackingMarker::decide(Region &Subject, Function &Code) {
  DenseMap<ObjectId, unsigned> Numbers;
  std::vector<Tracking> Decisions;
  for (const Instruction &Step : instructions(Code)) {
    Tracking &How = Decisions.emplace_back();
    const Place *Blamed = nullptr;
    auto BitsOf = [&](const Places &Reached) {
      uint64_t Bits = 0;
      for (const Place &Bytes : Reached) {
        if (!Subject.needsTracking(Bytes) && (!Step.isVolatile() && !Step.isAtomic()))
          continue;
        unsigned Number = Numbers.try_emplace(Bytes.Object, Numbers.size()).first->second;
        Bits |= Bytes.Object == Unknown ? AnyObject : uint64_t(1) << Number % 64;
        Blamed = Blamed ? Blamed : &Bytes;
      }
      return Bits;
    };
    Footprint Touched = Subject.effects().of(Step);
    // A function's own variables are never a sub-master's.
    if (const Value *Pointer = getLoadStorePointerOperand(&Step);
        Pointer && Subject.delegates() && isa<AllocaInst>(getUnderlyingObject(Pointer)))
      continue;
    How.Writes = BitsOf(Touched.Writes);
    How.Reads = BitsOf(Touched.Reads);
    How.StampGroup = Subject.stampGroupOf(Step);
    std::optional<ObjectId> Made = Subject.pointers().allocatedBy(&Step);
    How.Private = Made && isa<CallInst>(Step) && Subject.isLocal(*Made) &&
                  Subject.pointers().object(*Made).What == Object::Kind::Heap;
    for (const Places *Reached : {&Touched.Writes, &Touched.Reads})
      if (Audits && !Blamed && !Reached->empty())
        Blamed = &Reached->front();
    if (Blamed && !definedCalleeOf(Step))
      How.Site = siteFor(
          {Subject.nameOf(*Blamed),
           sourceLineOf(Subject.isFrame(Blamed->Object) ? *sourceOfFrameAccess(Step) : Step)});
  }
  return Decisions;
}

DenseMap<Function *, Function *> TrackingMarker::mark(Region &Subject) {
  setMarks(Subject.task(), decide(Subject, Subject.task()));

  ArrayRef<Function *> Callees = Subject.functions().drop_front();
  DenseMap<Function *, std::vector<Tracking>> Decisions;
  DenseMap<Function *, std::array<uint8_t, 20>> Digests;
  for (Function *Code : Callees) {
    SHA1 Digest;
    for (const Tracking &How : Decisions[Code] = decide(Subject, *Code)) {
      std::array<uint64_t, 4> Fields{How.Reads, How.Writes, uint64_t(How.Private), How.StampGroup};
      Digest.update({reinterpret_cast<const uint8_t *>(Fields.data()), sizeof Fields});
    }
    Digests[Code] = Digest.final();
  }

  DenseMap<Function *, Function *> Marked;
  size_t FirstNew = Made.size();
  for (Function *Code : Callees) {
    SHA1 Digest;
    for (Function *Reached : reachableFrom(*Code))
      Digest.update(Digests[Reached]);
    Function *&Copy = Copies[{Code, toStringRef(Digest.final()).str()}];
    if (!Copy) {
      Copy = Made.emplace_back(&Tools.copy(*Code, Code->getName() + ".tracked"));
      setMarks(*Copy, Decisions[Code]);
    }
    Marked[Code] = Copy;
  }
  for (Function *Copy : drop_begin(Made, FirstNew))
    redirectCalls(*Copy, Marked);
  return Marked;
}

void redirectCalls(Function &Code, const DenseMap<Function *, Function *> &Callees) {
  for (Instruction &Step : instructions(Code))
    if (Function *Callee = definedCalleeOf(Step))
      Step.replaceUsesOfWith(Callee, Callees.at(Callee));
}

} // namespace specc
