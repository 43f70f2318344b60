#include "Plan/Proofs/Ownership.h"

#include "Analysis/Facts.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {

Ownership::Ownership(ArrayRef<Function *> Functions, const PointsTo &Pointers,
                     const Footprints &Effects, Circumstances Given)
    : Pointers(Pointers), Effects(Effects), Local(Pointers.objectCount()),
      Written(Pointers.objectCount()) {
  if (!Given.Delegates)
    findLocalObjects();
  Footprint All;
  for (const Function *Code : Functions)
    for (const Instruction &Step : instructions(*Code))
      All.add({{}, Effects.ownOf(Step).Writes, {}});
  for (const Place &Bytes : All.Writes)
    Written[Bytes.Object].push_back(Bytes);
  // The master runs parts of the block itself, and then the library may write to what the program
  // has lent it. For a loop, the runtime looks at the streams that it can see.
  const Module &Code = *Functions.front()->getParent();
  bool Lends = any_of(ArrayRef({"fmemopen", "open_memstream", "open_wmemstream", "fopencookie",
                                "setbuf", "setbuffer", "setvbuf", "register_printf_specifier"}),
                      [&](StringRef Name) { return Code.getFunction(Name) != nullptr; });
  if ((Given.IsSequence || Lends) && (touches(HiddenState::Output) || touches(HiddenState::Input)))
    Written[Unknown].push_back({});
}

void Ownership::findLocalObjects() {
  BitVector Shared(Pointers.objectCount());
  std::vector<ObjectId> Pending;
  for (ObjectId Id = 0; Id < Pointers.objectCount(); ++Id)
    if (!Pointers.object(Id).InRegion || Pointers.object(Id).Escaped)
      Pending.push_back(Id);
  while (!Pending.empty()) {
    ObjectId Id = Pending.back();
    Pending.pop_back();
    if (Shared[Id])
      continue;
    Shared.set(Id);
    for (const Object::Cell &Part : Pointers.object(Id).Cells)
      for (const Target &Held : Part.Holds)
        Pending.push_back(Held.Object);
  }
  for (ObjectId Id = 0; Id < Pointers.objectCount(); ++Id) {
    const Object &Subject = Pointers.object(Id);
    const LibraryFunction *Allocator = Subject.InRegion && Subject.What == Object::Kind::Heap
                                           ? libraryCalleeOf(*cast<CallBase>(Subject.Site))
                                           : nullptr;
    if (Subject.What == Object::Kind::Heap)
      Local[Id] = !Shared[Id] && Allocator && Allocator->allocates();
    else
      Local[Id] = Subject.InRegion && (Subject.What == Object::Kind::Stack || !Shared[Id]);
  }
}

bool Ownership::isReadOnly(const Place &Bytes) const {
  const Object &Subject = Pointers.object(Bytes.Object);
  if (Subject.What == Object::Kind::Constant)
    return true;
  bool InSharedSpace = Subject.What == Object::Kind::Global ||
                       Subject.What == Object::Kind::Stack || Subject.What == Object::Kind::Heap;
  return InSharedSpace && !Subject.InRegion && !(Subject.Escaped && !Written[Unknown].empty()) &&
         !Effects.overlap(Bytes, Written[Bytes.Object]);
}

void Ownership::informOptimizer(Function &Task) const {
  separateObjects(Task, Effects);
  markDereferenceable(Task, Pointers);
  for (Instruction &Step : instructions(Task))
    if (auto *Load = dyn_cast<LoadInst>(&Step);
        Load && Load->isSimple() &&
        all_of(Effects.ownOf(Step).Reads, [&](const Place &Bytes) { return isReadOnly(Bytes); }))
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load->getContext(), {}));
}

} // namespace specc
