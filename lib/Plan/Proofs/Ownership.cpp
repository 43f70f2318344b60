#include "Plan/Proofs/Ownership.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <map>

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

void Ownership::separateObjects(Function &Task) const {
  constexpr size_t MostScopes = 48;
  LLVMContext &Context = Task.getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  std::map<ObjectId, MDNode *> Scopes;
  std::vector<std::pair<Instruction *, Places>> Accesses;
  for (Instruction &Step : instructions(Task)) {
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

void Ownership::informOptimizer(Function &Task) const {
  separateObjects(Task);
  for (Instruction &Step : instructions(Task))
    if (auto *Load = dyn_cast<LoadInst>(&Step);
        Load && Load->isSimple() &&
        all_of(Effects.ownOf(Step).Reads, [&](const Place &Bytes) { return isReadOnly(Bytes); }))
      Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Load->getContext(), {}));
}

} // namespace specc
