#include "Lower/Region.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {

Region::Region(const Block &Loop, Function &Task, const Function &Native,
               const PointsTo &Whole)
    : Loop(Loop), Functions(reachableFrom(Task)), Pointers(Whole.forRegion(Functions, Native)),
      Local(Pointers.objectCount()), Frames(Pointers.objectCount()),
      Written(Pointers.objectCount()) {
  findLocalObjects();
  for (const Target &Frame : Pointers.targetsOf(Task.getArg(0)))
    Frames[Frame.Object] = Frame.Object != Unknown;
  Footprint All;
  for (const Function *Code : Functions)
    for (const Instruction &Step : instructions(*Code))
      All.add({{}, Effects.ownOf(Step).Writes, {}});
  for (const Place &Bytes : All.Writes)
    Written[Bytes.Object].push_back(Bytes);
}

void Region::findLocalObjects() {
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
    const LibraryFunction *Allocator =
        Subject.InRegion && Subject.What == Object::Kind::Heap
            ? libraryCalleeOf(*cast<CallBase>(Subject.Site))
            : nullptr;
    if (Subject.What == Object::Kind::Heap)
      Local[Id] = !Shared[Id] && Allocator && Allocator->allocates();
    else
      Local[Id] = Subject.InRegion && (Subject.What == Object::Kind::Stack || !Shared[Id]);
  }
}

bool Region::isReadOnly(const Place &Bytes) const {
  const Object &Subject = Pointers.object(Bytes.Object);
  if (Subject.What == Object::Kind::Constant)
    return true;
  bool InSharedSpace = Subject.What == Object::Kind::Global ||
                       Subject.What == Object::Kind::Stack ||
                       Subject.What == Object::Kind::Heap;
  return InSharedSpace && !Subject.InRegion &&
         !(Subject.Escaped && !Written[Unknown].empty()) &&
         !Effects.overlap(Bytes, Written[Bytes.Object]);
}

std::string Region::nameOf(const Place &Bytes) const {
  if (!isFrame(Bytes.Object))
    return specc::nameOf(Pointers, Bytes.Object);
  for (const Slot &Each : Loop.Frame)
    if (Each.Size != 0 && Bytes.Bytes.overlaps({{Each.Offset, 0}, Each.Size}))
      return Each.Name;
  return "the result";
}

void Region::markReadOnlyLoads() const {
  for (Instruction &Step : instructions(task()))
    if (auto *Load = dyn_cast<LoadInst>(&Step);
        Load && Load->isSimple() &&
        all_of(Effects.ownOf(Step).Reads, [&](const Place &Bytes) { return isReadOnly(Bytes); }))
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load->getContext(), {}));
}

} // namespace specc
