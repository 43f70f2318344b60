#include "Lower/Region.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace specc {

Region::Region(const Block &Loop, Function &Task, const Function &Native, const PointsTo &Whole,
               bool Delegates)
    : Loop(Loop), Delegates(Delegates), Functions(reachableFrom(Task)),
      Pointers(Whole.forRegion(Functions, Native)), Local(Pointers.objectCount()),
      Frames(Pointers.objectCount()), Written(Pointers.objectCount()) {
  if (!Delegates)
    findLocalObjects();
  for (const Target &Frame : Pointers.targetsOf(Task.getArg(0)))
    Frames[Frame.Object] = Frame.Object != Unknown;
  Footprint All;
  for (const Function *Code : Functions)
    for (const Instruction &Step : instructions(*Code))
      All.add({{}, Effects.ownOf(Step).Writes, {}});
  for (const Place &Bytes : All.Writes)
    Written[Bytes.Object].push_back(Bytes);
  // The master runs stages itself, and its streams may write to the program's buffers.
  if (!Loop.Stages.empty() && (touches(HiddenState::Output) || touches(HiddenState::Input)))
    Written[Unknown].push_back({});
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
    const LibraryFunction *Allocator = Subject.InRegion && Subject.What == Object::Kind::Heap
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
                       Subject.What == Object::Kind::Stack || Subject.What == Object::Kind::Heap;
  return InSharedSpace && !Subject.InRegion && !(Subject.Escaped && !Written[Unknown].empty()) &&
         !Effects.overlap(Bytes, Written[Bytes.Object]);
}

std::string Region::nameOf(const Place &Bytes) const {
  auto SlotAt = [&](const Extent &Part) {
    auto Found = find_if(Loop.Frame, [&](const Slot &Each) {
      return Each.Size != 0 && Part.overlaps({{Each.Offset, 0}, Each.Size});
    });
    return Found == Loop.Frame.end() ? "the result" : Found->Name;
  };
  if (isFrame(Bytes.Object))
    return SlotAt(Bytes.Bytes);
  if (Pointers.object(Bytes.Object).What == Object::Kind::Heap)
    for (ObjectId Frame : Frames.set_bits())
      for (const Object::Cell &Part : Pointers.object(Frame).Cells)
        if (is_contained(map_range(Part.Holds, std::mem_fn(&Target::Object)), Bytes.Object))
          return "*" + SlotAt(Part.Where);
  return specc::nameOf(Pointers, Bytes.Object);
}

void Region::separateObjects() const {
  constexpr size_t MostScopes = 48;
  LLVMContext &Context = task().getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  std::map<ObjectId, MDNode *> Scopes;
  std::vector<std::pair<Instruction *, Places>> Accesses;
  for (Instruction &Step : instructions(task())) {
    if (!isa<LoadInst, StoreInst>(Step))
      continue;
    Places Reached = Effects.placesOf(memoryOperandsOf(Step).front());
    if (Reached.front().Object == Unknown || Scopes.size() + Reached.size() > MostScopes)
      continue;
    for (const Place &Bytes : Reached)
      if (MDNode *&Scope = Scopes[Bytes.Object]; !Scope)
        Scope = Builder.createAnonymousAliasScope(Domain);
    Accesses.emplace_back(&Step, std::move(Reached));
  }
  for (const auto &[Step, Reached] : Accesses) {
    SmallVector<Metadata *> Own;
    SmallVector<Metadata *> Others;
    for (const auto &[Id, Scope] : Scopes)
      (std::ranges::count(Reached, Id, &Place::Object) != 0 ? Own : Others).push_back(Scope);
    for (const auto &[Kind, List] : {std::pair(LLVMContext::MD_alias_scope, &Own),
                                     std::pair(LLVMContext::MD_noalias, &Others)})
      Step->setMetadata(Kind,
                        MDNode::concatenate(Step->getMetadata(Kind), MDNode::get(Context, *List)));
  }
}

void Region::informOptimizer() const {
  separateObjects();
  for (Instruction &Step : instructions(task()))
    if (auto *Load = dyn_cast<LoadInst>(&Step);
        Load && Load->isSimple() &&
        all_of(Effects.ownOf(Step).Reads, [&](const Place &Bytes) { return isReadOnly(Bytes); }))
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load->getContext(), {}));
}

} // namespace specc
