#include "Analysis/PointsTo.h"

#include "Analysis/Exposure.h"
#include "Analysis/Formats.h"
#include "Analysis/Subscripts.h"
#include "Graph/Program.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace specc {
namespace {

// Budgets. Past each, the analysis grows coarser and stays sound.
constexpr size_t MostTargets = 24;
constexpr size_t MostCells = 48;
constexpr size_t MostVisits = 20'000'000;

const Targets &anything() {
  static const Targets Set{{Unknown, Offsets::anywhere()}};
  return Set;
}

Targets shifted(Targets Pointers, Offsets By) {
  for (Target &Each : Pointers)
    Each.At = Each.At + By;
  return Pointers;
}

Extent extentOf(Offsets At, int64_t Size) {
  return Size == 0 ? Extent::everything() : Extent{At, Size};
}

int64_t constantOrZero(const Value *Node) {
  const auto *Number = dyn_cast<ConstantInt>(Node);
  return Number && Number->getValue().getActiveBits() < 48 ? Number->getSExtValue() : 0;
}

Offsets offsetsOf(const GEPOperator &Address, const DataLayout &Layout) {
  MapVector<Value *, APInt> Variable;
  APInt Constant(64, 0);
  if (Address.getType()->isVectorTy() || !Address.collectOffset(Layout, 64, Variable, Constant))
    return Offsets::anywhere();
  Offsets Result = Offsets::of(Constant.getSExtValue(), 0);
  // The one thing taken from C's types: `node->child[i]` stays clear of the fields
  // before it.
  auto *Array = dyn_cast<ArrayType>(Address.getSourceElementType());
  if (Array && Array->getElementType()->isPointerTy() && Address.getNumIndices() == 2 &&
      isa<ConstantInt>(Address.getOperand(1)) && Variable.size() == 1)
    return Result + Offsets{0, sizeof(void *), true};
  for (const auto &[Index, Scale] : Variable)
    Result = Result + Offsets::of(0, Scale.getSExtValue());
  return Result;
}

/// Whether enough of a pointer survives the operation to be used again.
bool keepsPointers(const Instruction &Step) {
  switch (Step.getOpcode()) {
  case Instruction::ICmp:
  case Instruction::FCmp:
  case Instruction::FAdd:
  case Instruction::FSub:
  case Instruction::FMul:
  case Instruction::FDiv:
  case Instruction::URem:
  case Instruction::SRem:
    return false;
  default:
    return !Step.getType()->isVoidTy();
  }
}

/// Whether the operand is an address as a number, and is used for more than a distance.
bool showsAddress(const Use &Operand) {
  using namespace PatternMatch;
  return (isa<PtrToIntInst>(Operand) ||
          (isa<ConstantExpr>(Operand) && Operand->getType()->isIntegerTy())) &&
         !match(Operand.getUser(), m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value())));
}

/// Names that begin with two underscores are the compiler's own, and a dot is LLVM's.
bool isForeign(const Function &Callee) {
  StringRef Name = Callee.getName();
  return !Name.starts_with("specc_") && !Name.starts_with("__") && !Name.contains('.') &&
         !Callee.doesNotReturn() && !Callee.hasFnAttribute(Attribute::ReturnsTwice) &&
         !belongsToCLibrary(Name);
}

int64_t bytesReceived(const CallBase &Call, const LibraryFunction &Callee) {
  auto Number = [&](unsigned Position) {
    return Position < Call.arg_size() ? constantOrZero(Call.getArgOperand(Position)) : 0;
  };
  int64_t Other = Callee.StandIn == "fread"           ? Number(1)
                  : Callee.StandIn == "checked_fread" ? Number(3)
                                                      : 1;
  return std::max(Other, Number(2)) > INT32_MAX ? 0 : Other * Number(2);
}

} // namespace

bool belongsToCLibrary(StringRef Name) {
  static void *const Maths = dlopen(LIBM_SO, RTLD_LAZY); // Which needs the rest.
  static StringMap<bool> Known;
  auto [Entry, IsNew] = Known.try_emplace(Name);
  if (IsNew) // The others come from an archive.
    Entry->second = dlsym(Maths, Entry->getKeyData()) != nullptr ||
                    is_contained({"atexit", "at_quick_exit", "pthread_atfork"}, Name);
  return Entry->second;
}

const LibraryFunction *libraryCalleeOf(const CallBase &Call) {
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (!Callee || !Callee->isDeclarationForLinker() || Callee->isIntrinsic() ||
      Callee->hasFnAttribute(ReplacedMark))
    return nullptr;
  const LibraryFunction *Entry = findLibraryFunction(Callee->getName());
  static constexpr LibraryFunction Foreign{
      .Roles = "x", .Returns = Result::Unseen, .StandIn = "translate", .Watched = Watch::Foreign};
  if (!Entry)
    return isForeign(*Callee) && !Call.isMustTailCall() ? &Foreign : nullptr;
  if (Entry->ComparesBytes && Call.arg_size() != 3)
    return nullptr;
  if (size_t Position = Entry->Roles.find(char(Role::Mode)); Position != std::string_view::npos)
    if (StringRef Mode; Position >= Call.arg_size() ||
                        !getConstantStringInfo(Call.getArgOperand(Position), Mode) ||
                        (Mode != "r" && Mode != "rb"))
      return nullptr;
  bool Prints = StringRef(Entry->Roles).contains(char(Role::PrintFormat));
  return Prints && extendsPrintf(*Callee->getParent()) ? nullptr : Entry;
}

std::optional<unsigned> enteredBlock(const Instruction &Step) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  if (!Call || Call->getCalledOperand()->getName() != "specc_enter_v1")
    return std::nullopt;
  return cast<ConstantInt>(Call->getArgOperand(0))->getZExtValue();
}

PointsTo::PointsTo(const Module &Whole, bool OpenWorld)
    : Layout(&Whole.getDataLayout()), MakesPointers(makesPointers(Whole)) {
  Objects.resize(objectOf(HiddenState::Errno) + 1, {Object::Kind::Hidden});
  Objects[Unknown] = {Object::Kind::Unknown, nullptr, false, true, {}};

  std::vector<const Function *> Functions;
  for (const Function &Code : Whole) {
    objectFor(&Code, Object::Kind::Code);
    if (!Code.isDeclaration())
      Functions.push_back(&Code);
  }
  // The others lie outside the shared space, or may be replaced by the linker.
  auto IsOurs = [&](const GlobalVariable &Variable) {
    return Variable.hasInitializer() && !Variable.hasSection() &&
           !(OpenWorld && Variable.isInterposable());
  };
  for (const GlobalVariable &Variable : Whole.globals())
    if (IsOurs(Variable))
      objectFor(&Variable, Variable.isThreadLocal() ? Object::Kind::Thread
                           : Variable.isConstant()  ? Object::Kind::Constant
                                                    : Object::Kind::Global);
  for (const GlobalVariable &Variable : Whole.globals())
    if (Variable.hasInitializer())
      initialize(ObjectsBySite.lookup(&Variable), Variable.getInitializer(), {});

  for (const Constant *Each : exposedGlobals(Whole, OpenWorld))
    escape(valueOf(Each));
  shareFrames(Functions);
  solve(Functions);
  findCallbackObjects();
}

/// Inlining may leave a hook in more places than a pointer can have targets.
void PointsTo::shareFrames(ArrayRef<const Function *> Functions) {
  DenseMap<unsigned, ObjectId> ByBlock;
  for (const Function *Code : Functions)
    for (const Instruction &Step : instructions(*Code))
      if (std::optional<unsigned> Id = enteredBlock(Step);
          Id && isa<AllocaInst>(Step.getOperand(1))) {
        if (!ByBlock.contains(*Id))
          ByBlock[*Id] = objectFor(Step.getOperand(1), Object::Kind::Stack);
        ObjectsBySite.try_emplace(Step.getOperand(1), ByBlock[*Id]);
      }
}

/// A new activation reaches older memory only through its arguments and the names that it uses.
void PointsTo::findCallbackObjects() {
  SetVector<ObjectId> Reached;
  auto Add = [&](const Targets &Pointers) {
    for (const Target &Each : Pointers)
      Reached.insert(Each.Object);
  };
  for (auto [Id, Each] : enumerate(Objects))
    if (Each.What == Object::Kind::Code && Each.Escaped && Each.Site->getName() != "main")
      Reached.insert(Id);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Object &Subject = Objects[Reached[Next]];
    for (const Object::Cell &Part : Subject.Cells)
      Add(Part.Holds);
    if (Subject.What != Object::Kind::Code)
      continue;
    for (const Instruction &Step : instructions(cast<Function>(Subject.Site))) {
      for (const Use &Operand : make_filter_range(Step.operands(), IsaPred<Constant>))
        Add(valueOf(Operand));
      if (std::optional<unsigned> Id = enteredBlock(Step))
        if (const Function *Native = Step.getModule()->getFunction(symbolOf(Version::Native, *Id)))
          Add(valueOf(Native));
    }
  }
  for (ObjectId Id : Reached)
    CallbackObjects.push_back({Id, {}});
}

PointsTo PointsTo::forRegion(ArrayRef<Function *> Functions, const Function &Native) const {
  PointsTo Region(*Layout);
  Region.Objects = Objects;
  for (ObjectId Id = 0; Id < Objects.size(); ++Id)
    if (isa_and_nonnull<GlobalValue>(Objects[Id].Site))
      Region.ObjectsBySite[Objects[Id].Site] = Id;
  Region.SolvingRegion = true;
  Region.MakesPointers = MakesPointers;
  Region.GaveUp = GaveUp;
  Region.CallbackObjects = CallbackObjects;
  Region.Values[Functions.front()->getArg(0)] = targetsOf(Native.getArg(0));
  Region.solve(std::vector<const Function *>(Functions.begin(), Functions.end()));
  return Region;
}

void PointsTo::initialize(ObjectId Global, const Constant *Value, Offsets At) {
  if (const auto *Fields = dyn_cast<ConstantStruct>(Value)) {
    const StructLayout *Shape = Layout->getStructLayout(Fields->getType());
    for (unsigned Index = 0; Index < Fields->getNumOperands(); ++Index)
      initialize(Global, Fields->getOperand(Index),
                 At + Offsets::of(int64_t(Shape->getElementOffset(Index)), 0));
  } else if (const auto *Items = dyn_cast<ConstantArray>(Value)) {
    auto Stride = int64_t(Layout->getTypeAllocSize(Items->getType()->getElementType()));
    for (const Use &Item : Items->operands())
      initialize(Global, cast<Constant>(Item), At + Offsets::of(0, Stride));
  } else {
    store({{Global, At}}, int64_t(Layout->getTypeStoreSize(Value->getType())), valueOf(Value));
  }
}

void PointsTo::solve(ArrayRef<const Function *> Functions) {
  size_t Visits = 0;
  for (Changed = true; Changed && !GaveUp; GaveUp |= Visits > MostVisits) {
    Changed = false;
    for (const Function *Code : Functions)
      for (const Instruction &Step : instructions(*Code)) {
        visit(Step);
        ++Visits;
      }
    spreadEscapes();
  }
  if (GaveUp)
    for (auto [Id, Each] : enumerate(Objects))
      Each.Escaped = Each.What != Object::Kind::Hidden || Id == objectOf(HiddenState::Errno);
}

void PointsTo::spreadEscapes() {
  for (const Object &Each : Objects) {
    if (!Each.Escaped)
      continue;
    for (const Object::Cell &Part : Each.Cells)
      escape(Part.Holds);
    if (Each.What == Object::Kind::Code && !SolvingRegion) {
      const auto *Code = cast<Function>(Each.Site);
      for (const Argument &Parameter : Code->args())
        flow(&Parameter, anything());
      escape(Returned.lookup(Code));
    }
  }
}

ObjectId PointsTo::objectFor(const Value *Site, Object::Kind What) {
  auto [Entry, Added] = ObjectsBySite.try_emplace(Site, Objects.size());
  if (Added)
    Objects.push_back({What, Site, SolvingRegion, false, {}});
  return Entry->second;
}

std::optional<ObjectId> PointsTo::allocatedBy(const Value *Site) const {
  auto Found = ObjectsBySite.find(Site);
  return Found == ObjectsBySite.end() ? std::nullopt : std::optional(Found->second);
}

Targets PointsTo::valueOf(const Value *Node) const {
  if (!isa<Constant>(Node))
    return Values.lookup(Node);
  if (isa<ConstantData>(Node))
    return {};
  if (isa<GlobalValue>(Node)) {
    ObjectId Id = ObjectsBySite.lookup(Node);
    return Id == Unknown ? anything() : Targets{{Id, {}}};
  }
  if (const auto *Address = dyn_cast<GEPOperator>(Node))
    return shifted(valueOf(Address->getPointerOperand()), offsetsOf(*Address, *Layout));
  Targets All = Operator::getOpcode(Node) == Instruction::IntToPtr ? anything() : Targets();
  for (const Use &Part : cast<Constant>(Node)->operands())
    append_range(All, shifted(valueOf(Part), Offsets::anywhere()));
  return All;
}

Targets PointsTo::targetsOf(const Value *Pointer) const {
  Targets Found = GaveUp ? Targets() : valueOf(Pointer);
  return Found.empty() ? anything() : Found;
}

void PointsTo::merge(Targets &Into, const Targets &From) {
  auto Find = [&](ObjectId Id) {
    return find_if(Into, [&](const Target &Each) { return Each.Object == Id; });
  };
  for (const Target &Added : From) {
    if (Target *Known = Find(Added.Object); Known != Into.end()) {
      Offsets Joined = Known->At.join(Added.At);
      Changed |= std::exchange(Known->At, Joined) != Joined;
    } else if (!Objects[Added.Object].Escaped || Find(Unknown) == Into.end()) {
      Into.push_back(Added);
      Changed = true;
    }
  }
  if (Into.size() > MostTargets) {
    escape(Into);
    Into = anything();
  }
}

void PointsTo::flow(const Value *Into, const Targets &From) {
  if (!From.empty())
    merge(Values[Into], From);
}

void PointsTo::escape(const Targets &Pointers) {
  for (const Target &Each : Pointers)
    Changed |= !std::exchange(Objects[Each.Object].Escaped, true);
}

Targets PointsTo::load(const Targets &From, int64_t Size) {
  Targets Found;
  for (const Target &Source : From) {
    const Object &Holder = Objects[Source.Object];
    if (Holder.What == Object::Kind::Table) {
      // Which leads to more constants. Only a pointer can.
      if (Size == sizeof(void *))
        Found.push_back({Source.Object, Offsets::anywhere()});
    } else if (Holder.Escaped && Holder.What != Object::Kind::Constant) {
      Found.push_back(anything().front());
    } else {
      for (const Object::Cell &Part : Holder.Cells)
        if (Part.Where.overlaps(extentOf(Source.At, Size)))
          append_range(Found, Part.Holds);
    }
  }
  return Found;
}

void PointsTo::store(const Targets &Into, int64_t Size, const Targets &Stored) {
  if (Stored.empty())
    return;
  for (const Target &Place : Into) {
    std::vector<Object::Cell> &Cells = Objects[Place.Object].Cells;
    if (Objects[Place.Object].Escaped) {
      escape(Stored);
      if (Objects[Place.Object].What != Object::Kind::Constant)
        continue;
    }
    Extent Where = extentOf(Place.At, Size);
    auto Part = std::ranges::find(Cells, Where, &Object::Cell::Where);
    if (Part == Cells.end() && Cells.size() >= MostCells) {
      Where = Extent::everything();
      Part = std::ranges::find(Cells, Where, &Object::Cell::Where);
    }
    merge(Part == Cells.end() ? Cells.emplace_back(Object::Cell{Where, {}}).Holds : Part->Holds,
          Stored);
  }
}

void PointsTo::copy(const Targets &Into, const Targets &From, int64_t Size) {
  for (const Target &Source : From) {
    if (Objects[Source.Object].Escaped)
      store(Into, Size, anything());
    // By value: the target may be the source.
    for (const Object::Cell &Part : std::vector(Objects[Source.Object].Cells))
      if (Part.Where.overlaps(extentOf(Source.At, Size)))
        store(shifted(Into, Part.Where.At - Source.At), Part.Where.Size, Part.Holds);
  }
}

void PointsTo::visit(const Instruction &Step) {
  auto SizeOf = [&](const Value *Node) {
    return int64_t(Layout->getTypeStoreSize(Node->getType()));
  };
  if (MakesPointers)
    for (const Use &Operand : make_filter_range(Step.operands(), showsAddress))
      escape(valueOf(Operand));
  if (isa<AllocaInst>(Step)) {
    flow(&Step, {{objectFor(&Step, Object::Kind::Stack), {}}});
  } else if (const auto *Load = dyn_cast<LoadInst>(&Step)) {
    for (const Value *Pointer : choicesOf(Load->getPointerOperand()))
      flow(Load, load(valueOf(Pointer), SizeOf(Load)));
  } else if (const auto *Store = dyn_cast<StoreInst>(&Step)) {
    for (const Value *Pointer : choicesOf(Store->getPointerOperand()))
      store(valueOf(Pointer), SizeOf(Store->getValueOperand()), valueOf(Store->getValueOperand()));
  } else if (const auto *Address = dyn_cast<GEPOperator>(&Step)) {
    flow(&Step, shifted(valueOf(Address->getPointerOperand()), offsetsOf(*Address, *Layout)));
    // An offset from null is an integer turned into a pointer.
    if (isa<ConstantPointerNull>(Address->getPointerOperand())) {
      for (const Use &Index : Address->indices())
        escape(valueOf(Index));
      flow(&Step, anything());
    }
  } else if (const auto *Call = dyn_cast<CallBase>(&Step)) {
    visitCall(*Call);
  } else if (const auto *Return = dyn_cast<ReturnInst>(&Step)) {
    if (Return->getReturnValue())
      merge(Returned[Step.getFunction()], valueOf(Return->getReturnValue()));
  } else if (isa<IntToPtrInst, AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(Step)) {
    for (const Use &Operand : Step.operands())
      escape(valueOf(Operand));
    flow(&Step, anything());
  } else if (keepsPointers(Step)) {
    for (const Use &Operand : Step.operands())
      flow(&Step, isa<BinaryOperator>(Step) ? shifted(valueOf(Operand), Offsets::anywhere())
                                            : valueOf(Operand));
  }
}

void PointsTo::bind(const CallBase &Call, const Function &Callee) {
  for (const Use &Given : Call.args()) {
    if (Given.getOperandNo() < Callee.arg_size())
      flow(Callee.getArg(Given.getOperandNo()), valueOf(Given));
    else
      escape(valueOf(Given));
  }
  flow(&Call, Returned.lookup(&Callee));
}

void PointsTo::visitCall(const CallBase &Call) {
  if (isa<IntrinsicInst>(Call)) {
    visitIntrinsic(Call);
  } else if (std::optional<unsigned> Id = enteredBlock(Call)) {
    if (Function *Native = Call.getModule()->getFunction(symbolOf(Version::Native, *Id)))
      flow(Native->getArg(0), valueOf(Call.getArgOperand(1)));
  } else if (const auto *Direct = dyn_cast<Function>(Call.getCalledOperand())) {
    // An inline copy of a library function may be called instead of it.
    if (!Direct->isDeclaration())
      bind(Call, *Direct);
    if (const LibraryFunction *Library = libraryCalleeOf(Call))
      visitLibraryCall(Call, *Library);
    else if (Direct->isDeclarationForLinker() || Direct->isInterposable())
      visitUnknownCall(Call);
  } else {
    bool AllSeen = !Call.isInlineAsm();
    for (const Target &Each : valueOf(Call.getCalledOperand())) {
      const auto *Callee = dyn_cast_or_null<Function>(Objects[Each.Object].Site);
      if (Callee && !Callee->isDeclaration())
        bind(Call, *Callee);
      AllSeen &= Callee && !Callee->isDeclarationForLinker() && !Callee->isInterposable();
    }
    if (!AllSeen)
      visitUnknownCall(Call);
  }
}

void PointsTo::visitIntrinsic(const CallBase &Call) {
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (const auto *Move = dyn_cast<MemTransferInst>(&Call)) {
    copy(valueOf(Move->getRawDest()), valueOf(Move->getRawSource()),
         constantOrZero(Move->getLength()));
  } else if (Id == Intrinsic::vastart || Id == Intrinsic::vacopy) {
    store(valueOf(Call.getArgOperand(0)), 0, anything());
  } else if (Id == Intrinsic::ptr_annotation || Id == Intrinsic::threadlocal_address) {
    flow(&Call, valueOf(Call.getArgOperand(0)));
  } else if (!Call.mayReadOrWriteMemory()) {
    for (const Use &Given : Call.args())
      flow(&Call, shifted(valueOf(Given), Offsets::anywhere()));
    // Such as the address of a frame.
    if (Call.getType()->isPointerTy() && all_of(Call.args(), IsaPred<ConstantInt>))
      flow(&Call, anything());
  } else if (!isa<MemSetInst>(Call) && Id != Intrinsic::vaend &&
             !cast<IntrinsicInst>(Call).isAssumeLikeIntrinsic()) {
    visitUnknownCall(Call);
  }
}

void PointsTo::visitLibraryCall(const CallBase &Call, const LibraryFunction &Callee) {
  Targets First = Call.arg_empty() ? Targets() : valueOf(Call.getArgOperand(0));
  Targets Inside = shifted(First, Offsets::anywhere());
  auto NewBlock = [&] { return Targets{{objectFor(&Call, Object::Kind::Heap), {}}}; };
  if (Callee.allocates())
    flow(&Call, NewBlock());
  else if (Callee.Returns == Result::IntoFirst)
    flow(&Call, Callee.StandIn == "thread_local" ? First : Inside);
  else if (Callee.Returns == Result::Unseen)
    flow(&Call, anything());
  else if (Callee.Returns == Result::Table)
    flow(&Call, SolvingRegion ? Targets{{objectFor(&Call, Object::Kind::Table), {}}} : anything());

  if (Callee.isForeign())
    escape(CallbackObjects);

  bool ScansPointers = mayScanAddress(Call, Callee) || mayScanIntoNewBlock(Call, Callee);
  bool PrintsPointers = MakesPointers && mayPrintAddress(Call, Callee);
  for (const Use &Given : Call.args()) {
    Targets Pointer = valueOf(Given);
    switch (Callee.roleOf(Given.getOperandNo())) {
    case Role::Reads:
      if (PrintsPointers)
        escape(Pointer);
      break;
    case Role::Writes:
      if (ScansPointers)
        store(Pointer, sizeof(void *), anything());
      break;
    case Role::Shares:
      escape(Pointer);
      break;
    case Role::Copies:
    case Role::Moves:
      copy(Callee.allocates() ? NewBlock() : First, Pointer, 0);
      break;
    case Role::Sends:
      escape(load(Pointer, 0));
      break;
    case Role::Receives:
      store(Pointer, bytesReceived(Call, Callee), anything());
      break;
    case Role::End:
      store(Pointer, sizeof(void *), Inside);
      break;
    case Role::NewBlock:
      store(Pointer, sizeof(void *), NewBlock());
      break;
    case Role::Comparator: {
      int64_t ItemSize = constantOrZero(Call.getArgOperand(2));
      Targets Items = shifted(First, Offsets::of(0, std::max<int64_t>(ItemSize, 1)));
      copy(Items, Items, 0);
      const auto *Compare = dyn_cast<Function>(Given);
      unsigned Next = Given.getOperandNo() + 1;
      Targets Context = Next < Call.arg_size() ? valueOf(Call.getArgOperand(Next)) : Targets();
      if (!Compare || Compare->isDeclaration() || Compare->isInterposable()) {
        escape(Context);
        escape(Pointer);
        escape(First);
        break;
      }
      for (const Argument &Parameter : Compare->args())
        flow(&Parameter, Parameter.getArgNo() < 2 ? Items : Context);
      break;
    }
    default:
      break;
    }
  }
}

void PointsTo::visitUnknownCall(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (Name.starts_with("specc_"))
    return;
  if (const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
      !Callee || !Callee->isDeclaration() || Callee->hasFnAttribute(ReplacedMark))
    Name = "";
  if (Name == "__errno_location")
    return flow(&Call, {{objectOf(HiddenState::Errno), {}}});
  for (const Use &Given : Call.args()) {
    Targets Pointer = valueOf(Given);
    bool IsCode = any_of(Pointer, [&](const Target &Each) {
      return Objects[Each.Object].What == Object::Kind::Code;
    });
    if (IsCode || !Call.doesNotCapture(Given.getOperandNo())) {
      escape(Pointer);
      continue;
    }
    escape(load(Pointer, 0));
    if (!Call.onlyReadsMemory(Given.getOperandNo()))
      store(Pointer, 0, anything());
  }
  if (!Call.getType()->isVoidTy())
    flow(&Call, anything());
}

} // namespace specc
