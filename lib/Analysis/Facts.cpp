#include "Analysis/Facts.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/MemoryBuiltins.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace specc {
namespace {

constexpr StringRef ObjectsMark = "specc.objects";
constexpr StringRef ConstantMark = "specc.constant";

using Objects = SmallVector<ObjectId, 2>;

/// All that the instruction may touch. None if that is not known.
Objects objectsOf(const Instruction &Step, const Footprints &Effects) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  bool IsMath =
      Call && libraryCalleeOf(*Call) && isMathFunction(Call->getCalledOperand()->getName());
  if (!IsMath && !isa<LoadInst, StoreInst>(Step))
    return {};
  Objects Found;
  if (IsMath)
    Found.push_back(objectOf(HiddenState::Errno));
  const Footprint Own = Effects.ownOf(Step);
  for (const Place &Bytes : concat<const Place>(Own.Reads, Own.Writes))
    Found.push_back(Bytes.Object);
  return is_contained(Found, Unknown) ? Objects() : Found;
}

void addScopes(Function &Code, function_ref<Objects(const Instruction &)> Reaches) {
  constexpr size_t MostScopes = 48;
  LLVMContext &Context = Code.getContext();
  MDBuilder Builder(Context);
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  std::map<ObjectId, MDNode *> Scopes;
  std::vector<std::pair<Instruction *, Objects>> Accesses;
  for (Instruction &Step : instructions(Code)) {
    Objects Reached = Reaches(Step);
    if (Reached.empty() || Scopes.size() + Reached.size() > MostScopes)
      continue;
    for (ObjectId Id : Reached)
      if (MDNode *&Scope = Scopes[Id]; !Scope)
        Scope = Builder.createAnonymousAliasScope(Domain);
    Accesses.emplace_back(&Step, std::move(Reached));
  }
  for (const auto &[Step, Reached] : Accesses) {
    SmallVector<Metadata *> Own;
    SmallVector<Metadata *> Others;
    for (const auto &[Id, Scope] : Scopes)
      (is_contained(Reached, Id) ? Own : Others).push_back(Scope);
    for (const auto &[Kind, List] : {std::pair(LLVMContext::MD_alias_scope, &Own),
                                     std::pair(LLVMContext::MD_noalias, &Others)})
      Step->setMetadata(Kind,
                        MDNode::concatenate(Step->getMetadata(Kind), MDNode::get(Context, *List)));
  }
}

/// Whatever may write to the locals that unseen code cannot reach.
class LocalWrites {
public:
  LocalWrites(Module &Code, const PointsTo &Pointers, const Footprints &Effects);

  /// Null unless all of them store the same there.
  Constant *constantAt(const Place &Bytes, Type *Loaded) const;

private:
  void note(Instruction &Step, ArrayRef<Place> Written);

  const PointsTo &Pointers;
  DenseMap<ObjectId, std::vector<std::pair<Extent, Instruction *>>> Writes;
};

LocalWrites::LocalWrites(Module &Code, const PointsTo &Pointers, const Footprints &Effects)
    : Pointers(Pointers) {
  for (Function &Each : Code)
    for (Instruction &Step : instructions(Each)) {
      note(Step, Effects.ownOf(Step).Writes);
      auto *Call = dyn_cast<CallBase>(&Step);
      if (!Call || isa<MemIntrinsic>(Call) || Call->isLifetimeStartOrEnd() ||
          (Call->getCalledFunction() && Call->getCalledFunction()->hasExactDefinition()))
        continue;
      for (const Use &Given : Call->args())
        if (!Call->onlyReadsMemory(Given.getOperandNo()))
          note(Step, Effects.placesOf({Given, nullptr, true}));
    }
}

void LocalWrites::note(Instruction &Step, ArrayRef<Place> Written) {
  for (const Place &Bytes : Written)
    if (const Object &Holder = Pointers.object(Bytes.Object);
        Holder.What == Object::Kind::Stack && !Holder.Escaped)
      Writes[Bytes.Object].emplace_back(Bytes.Bytes, &Step);
}

Constant *constantWritten(Instruction &Write, Extent Written, Extent Read, Type *Loaded) {
  if (isa<StoreInst>(Write))
    return Written == Read && Write.getOperand(0)->getType() == Loaded
               ? dyn_cast<Constant>(Write.getOperand(0))
               : nullptr;
  auto *Copy = dyn_cast<MemCpyInst>(&Write);
  auto *Source = Copy ? dyn_cast<Constant>(Copy->getRawSource()) : nullptr;
  int64_t Offset = Read.At.Base - Written.At.Base;
  if (!Source || Written.At.Stride != 0 || Offset < 0 || Offset + Read.Size > Written.Size)
    return nullptr;
  return ConstantFoldLoadFromConstPtr(Source, Loaded, APInt(64, Offset), Write.getDataLayout());
}

Constant *LocalWrites::constantAt(const Place &Bytes, Type *Loaded) const {
  auto Known = Writes.find(Bytes.Object);
  if (Known == Writes.end() || Bytes.Bytes.At.Stride != 0)
    return nullptr;
  Constant *Only = nullptr;
  for (const auto &[Written, Write] : Known->second) {
    if (!Written.overlaps(Bytes.Bytes))
      continue;
    Constant *Stored = constantWritten(*Write, Written, Bytes.Bytes, Loaded);
    if (!Stored || (Only && Only != Stored))
      return nullptr;
    Only = Stored;
  }
  return isa_and_nonnull<ConstantInt, Function>(Only) ? Only : nullptr;
}

/// Only then is it surely an address, and not a number that shares a union with one.
bool isSurelyFollowed(const Instruction &Pointer) {
  constexpr unsigned MostSteps = 200;
  const Instruction *Step = &Pointer;
  for (unsigned Taken = 0; Taken < MostSteps; ++Taken) {
    if (const Value *Used = getLoadStorePointerOperand(Step);
        Used && Used->stripInBoundsConstantOffsets() == &Pointer)
      return true;
    const BasicBlock *Next = Step->getParent()->getUniqueSuccessor();
    if (Step->isTerminator() ? !Next : !isGuaranteedToTransferExecutionToSuccessor(Step))
      return false;
    Step = Step->isTerminator() ? &Next->front() : Step->getNextNode();
  }
  return false;
}

} // namespace

void noteFacts(Module &Code, const PointsTo &Pointers) {
  LLVMContext &Context = Code.getContext();
  Footprints Effects(Pointers);
  LocalWrites Locals(Code, Pointers, Effects);
  for (Function &Each : Code)
    for (Instruction &Step : instructions(Each)) {
      Objects Reached = objectsOf(Step, Effects);
      if (Reached.empty())
        continue;
      Step.setMetadata(ObjectsMark,
                       MDNode::get(Context, ConstantAsMetadata::get(ConstantDataArray::get(
                                                Context, ArrayRef<ObjectId>(Reached)))));
      if (auto *Load = dyn_cast<LoadInst>(&Step); Load && Load->isSimple() && Reached.size() == 1)
        if (Constant *Only = Locals.constantAt(Effects.ownOf(Step).Reads.front(), Load->getType()))
          Step.setMetadata(ConstantMark, MDNode::get(Context, ConstantAsMetadata::get(Only)));
    }
}

bool useConstants(Function &Code) {
  bool Changed = false;
  for (Instruction &Step : make_early_inc_range(instructions(Code)))
    if (const MDNode *Mark = Step.getMetadata(ConstantMark)) {
      Step.replaceAllUsesWith(mdconst::extract<Constant>(Mark->getOperand(0)));
      Step.eraseFromParent();
      Changed = true;
    }
  return Changed;
}

void separateObjects(Function &Code) {
  addScopes(Code, [](const Instruction &Step) {
    Objects Noted;
    if (const MDNode *Mark = Step.getMetadata(ObjectsMark)) {
      const auto *List = mdconst::extract<ConstantDataArray>(Mark->getOperand(0));
      for (unsigned Index = 0; Index < List->getNumElements(); ++Index)
        Noted.push_back(List->getElementAsInteger(Index));
    }
    return Noted;
  });
}

void separateObjects(Function &Code, const Footprints &Effects) {
  addScopes(Code, [&](const Instruction &Step) { return objectsOf(Step, Effects); });
}

void markDereferenceable(Function &Code, const PointsTo &Pointers) {
  const DataLayout &Layout = Code.getDataLayout();
  auto Number = [&](uint64_t Value) {
    return MDNode::get(Code.getContext(), ConstantAsMetadata::get(ConstantInt::get(
                                              Type::getInt64Ty(Code.getContext()), Value)));
  };
  for (Instruction &Step : instructions(Code)) {
    if (!isa<LoadInst>(Step) || !Step.getType()->isPointerTy() || !isSurelyFollowed(Step))
      continue;
    uint64_t Least = UINT64_MAX;
    Align Common(alignof(void *));
    for (const Target &Each : Pointers.targetsOf(&Step)) {
      const Value *Site = Pointers.object(Each.Object).Site;
      uint64_t Size = 0;
      if (!isa_and_nonnull<AllocaInst, GlobalVariable>(Site) || Each.At != Offsets() ||
          !getObjectSize(Site, Size, Layout, nullptr))
        Size = 0;
      Least = std::min(Least, Size);
      Common = Size == 0 ? Common : std::min(Common, Site->getPointerAlignment(Layout));
    }
    if (Least != 0) {
      Step.setMetadata(LLVMContext::MD_dereferenceable, Number(Least));
      Step.setMetadata(LLVMContext::MD_align, Number(Common.value()));
    }
  }
}

} // namespace specc
