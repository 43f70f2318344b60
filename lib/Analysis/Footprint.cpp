#include "Analysis/Footprint.h"

#include "Analysis/Formats.h"

#include <array>
#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace specc {
namespace {

void addPlaces(Places &Into, ArrayRef<Place> Added) {
  for (const Place &Each : Added) {
    Place *Position = lower_bound(Into, Each);
    if (Position == Into.end() || *Position != Each)
      Into.insert(Position, Each);
  }
}

/// Without the suffixes that keep names apart in LLVM, and with a static local's
/// function left in front.
std::string variableName(const Value &Variable) {
  auto [Stem, Rest] = Variable.getName().split('.');
  if (Rest.starts_with("compoundliteral"))
    return "a compound literal";
  if (const auto *Local = dyn_cast<AllocaInst>(&Variable)) {
    if (Local->isArrayAllocation() && (Stem.empty() || Stem.starts_with("vla")))
      return "the array made at " + sourceLineOf(*Local);
    if (Stem.empty() || is_contained({"agg", "tmp", "retval", "coerce", "byval-temp"}, Stem))
      return "a temporary";
  }
  if (Stem == "__const") // What a local is initialized from.
    Rest = Rest.split('.').second;
  if (Stem.empty())
    return "a string literal";
  StringRef Second = Rest.split('.').first;
  if (isa<GlobalVariable>(Variable) && !Second.empty() && !isDigit(Second.front()))
    return Second.str();
  return Stem.str();
}

/// The parameter that the pointer is derived from, if it can only be that.
const Argument *parameterBehind(const Value *Pointer) {
  const Value *Base = getUnderlyingObject(Pointer);
  // Unoptimized code keeps its parameters on the stack.
  const auto *Load = dyn_cast<LoadInst>(Base);
  const auto *Home = Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
  if (Home && count_if(Home->users(), [](const User *Each) { return !isa<LoadInst>(Each); }) == 1)
    for (const User *Each : Home->users())
      if (isa<StoreInst>(Each))
        Base = Each->getOperand(0);
  return dyn_cast<Argument>(Base);
}

} // namespace

void Footprint::add(const Footprint &Other) {
  addPlaces(Reads, Other.Reads);
  addPlaces(Writes, Other.Writes);
  addPlaces(Frees, Other.Frees);
}

SmallVector<MemoryOperand, 2> memoryOperandsOf(const Instruction &Step) {
  constexpr uint64_t ArgumentListSize = 24;
  auto Bytes = [&](uint64_t Count) {
    return ConstantInt::get(Type::getInt64Ty(Step.getContext()), Count);
  };
  auto SizeOf = [&](Type *Stored) { return Bytes(Step.getDataLayout().getTypeStoreSize(Stored)); };
  if (isa<LoadInst>(Step))
    return {{Step.getOperand(0), SizeOf(Step.getType()), false}};
  if (isa<StoreInst>(Step))
    return {{Step.getOperand(1), SizeOf(Step.getOperand(0)->getType()), true}};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(Step)) {
    Value *Size = SizeOf(Step.getOperand(1)->getType());
    return {{Step.getOperand(0), Size, false}, {Step.getOperand(0), Size, true}};
  }
  if (const auto *Move = dyn_cast<MemTransferInst>(&Step))
    return {{Move->getRawSource(), Move->getLength(), false},
            {Move->getRawDest(), Move->getLength(), true}};
  if (const auto *Fill = dyn_cast<MemSetInst>(&Step))
    return {{Fill->getRawDest(), Fill->getLength(), true}};
  if (isa<VAStartInst>(Step))
    return {{Step.getOperand(0), Bytes(ArgumentListSize), true}};
  if (isa<VACopyInst>(Step))
    return {{Step.getOperand(1), Bytes(ArgumentListSize), false},
            {Step.getOperand(0), Bytes(ArgumentListSize), true}};

  const auto *Call = dyn_cast<CallBase>(&Step);
  if (const LibraryFunction *Callee = Call ? libraryCalleeOf(*Call) : nullptr;
      Callee && Callee->ComparesBytes)
    return {{Step.getOperand(0), Step.getOperand(2), false},
            {Step.getOperand(1), Step.getOperand(2), false}};

  SmallVector<MemoryOperand, 2> Copied;
  if (Call)
    for (const Use &Given : Call->args())
      if (Call->isByValArgument(Given.getOperandNo()))
        Copied.push_back({Given, SizeOf(Call->getParamByValType(Given.getOperandNo())), false});
  return Copied;
}

bool isCountdown(const Value *Pointer) {
  return getUnderlyingObject(Pointer)->getName() == "specc_countdown";
}

Function *definedCalleeOf(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (!Call)
    return nullptr;
  Value *Called = Call->getCalledOperand();
  if (const LibraryFunction *Library = libraryCalleeOf(*Call)) {
    size_t Position = Library->Roles.find(char(Role::Comparator));
    if (Position >= Call->arg_size())
      return nullptr;
    Called = Call->getArgOperand(Position);
  }
  auto *Callee = dyn_cast<Function>(Called);
  return Callee && !Callee->isDeclaration() ? Callee : nullptr;
}

std::vector<Function *> reachableFrom(Function &Root) {
  SetVector<Function *, std::vector<Function *>> Found;
  Found.insert(&Root);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Instruction &Step : instructions(*Found[Next]))
      if (Function *Callee = definedCalleeOf(Step))
        Found.insert(Callee);
  return Found.takeVector();
}

Places Footprints::placesOf(const MemoryOperand &Operand) const {
  const auto *Size = dyn_cast_or_null<ConstantInt>(Operand.Size);
  bool Known = Size && Size->getValue().getActiveBits() < 48;
  SubscriptBound Bound = Bounds.lookup(Operand.Pointer);
  Targets Reached = Pointers.targetsOf(Operand.Pointer);
  // A store to those would crash.
  auto IsFixed = [&](const Target &Each) {
    return is_contained({Object::Kind::Constant, Object::Kind::Code},
                        Pointers.object(Each.Object).What);
  };
  if (Operand.Writes && !all_of(Reached, IsFixed))
    erase_if(Reached, IsFixed);
  Places Found;
  for (const Target &Each : Reached) {
    Extent Bytes = Known ? Extent{Each.At, Size->getSExtValue()} : Extent::everything();
    for (const Target &Base : Known &&Bound.Base ? Pointers.targetsOf(Bound.Base) : Targets())
      if (Base.Object == Each.Object && Base.At.Stride == 0 && Each.At.Stride != 0) {
        Bytes.Low = Base.At.Base + Bound.Least;
        Bytes.High = Base.At.Base + Bound.Most + Bytes.Size;
      }
    addPlaces(Found, Place{Each.Object, Bytes});
  }
  return Found;
}

void Footprints::addLibraryCall(const CallBase &Call, const LibraryFunction &Callee,
                                Footprint &Into) const {
  auto Whole = [](ObjectId Id) { return Place{Id, Extent::everything()}; };
  if (Callee.Hidden != HiddenState::None) {
    if (!Callee.KeepsHidden)
      addPlaces(Into.Writes, Whole(objectOf(Callee.Hidden)));
    if (Callee.Hidden != HiddenState::Output)
      addPlaces(Into.Reads, Whole(objectOf(Callee.Hidden)));
  }
  if (Callee.isForeign())
    Into.add({{Whole(Unknown)}, {Whole(Unknown)}, {Whole(Unknown)}});
  if (std::optional<ObjectId> Block = Pointers.allocatedBy(&Call);
      Block && Callee.Returns != Result::NewBlock && Callee.Returns != Result::Table)
    addPlaces(Into.Writes, Whole(*Block));

  // Only `%n` makes the printing functions write through their arguments.
  bool MayCount = false;
  bool Scans = StringRef(Callee.Roles).contains(char(Role::ScanFormat));
  for (const Use &Given : Call.args()) {
    Role Use = Callee.roleOf(Given.getOperandNo());
    if (!Given->getType()->isPointerTy() || Use == Role::Value || Use == Role::Comparator ||
        (isa<ConstantPointerNull>(Given) && Use != Role::Shares))
      continue;
    Places Reached = placesOf({Given, nullptr, StringRef("wge").contains(char(Use))});
    if (Use == Role::Indirect || Use == Role::Shares)
      addPlaces(Into.Reads, Whole(Unknown));
    if (Use == Role::Shares || (Use == Role::Indirect && (MayCount || Scans)))
      addPlaces(Into.Writes, Whole(Unknown));
    if (StringRef("rucsnmvxPS").contains(char(Use)))
      addPlaces(Into.Reads, Reached);
    if (StringRef("wugenmx").contains(char(Use)) || MayCount)
      addPlaces(Into.Writes, Reached);
    if (Use == Role::Frees || Use == Role::Moves)
      addPlaces(Into.Frees, Reached);
    if (Use == Role::NewBlock)
      for (const Place &Holder : Reached)
        for (const Object::Cell &Part : Pointers.object(Holder.Object).Cells)
          for (const Target &Buffer : Part.Holds)
            addPlaces(Into.Writes, Whole(Buffer.Object));
    if (Use == Role::NewBlock && any_of(Reached, [&](const Place &Holder) {
          return Pointers.object(Holder.Object).Escaped;
        }))
      addPlaces(Into.Writes, Whole(Unknown));
    if (Use == Role::PrintFormat)
      MayCount = mayPrintCount(Call, Callee);
  }
}

Footprint Footprints::ownOf(const Instruction &Step) const {
  Footprint Own;
  for (const MemoryOperand &Operand : memoryOperandsOf(Step))
    if (!isCountdown(Operand.Pointer))
      addPlaces(Operand.Writes ? Own.Writes : Own.Reads, placesOf(Operand));
  if (const auto *Call = dyn_cast<CallBase>(&Step))
    if (const LibraryFunction *Callee = libraryCalleeOf(*Call))
      addLibraryCall(*Call, *Callee, Own);
  return Own;
}

const Footprints::Summary &Footprints::summaryOf(Function &Callee) {
  auto [Entry, IsNew] = Summaries.try_emplace(&Callee);
  Summary &Made = Entry->second;
  if (!IsNew)
    return Made;
  std::vector<Function *> Reached = reachableFrom(Callee);
  for (const Function *Code : Reached) {
    auto [Own, First] = OwnByFunction.try_emplace(Code);
    if (First)
      for (const Instruction &Step : instructions(*Code))
        Own->second.add(ownOf(Step));
    Made.Whole.add(Own->second);
  }
  auto LeaveOutLocals = [&](Footprint &Part) {
    for (Places *Set : {&Part.Reads, &Part.Writes})
      erase_if(*Set, [&](const Place &Each) {
        const auto *Local = dyn_cast_or_null<AllocaInst>(Pointers.object(Each.Object).Site);
        return Local && is_contained(Reached, Local->getFunction());
      });
  };
  LeaveOutLocals(Made.Whole);
  divide(Callee, Made);
  LeaveOutLocals(Made.Rest);
  return Made;
}

/// A recursive call finds the summary undivided, and so adds all of it to the rest.
void Footprints::divide(Function &Callee, Summary &Into) {
  for (const Instruction &Step : instructions(Callee))
    visitParts(Step, [&](const Value *Pointer, const Footprint &Part) {
      const Argument *Through = Pointer ? parameterBehind(Pointer) : nullptr;
      (Through ? Into.ByParameter[Through->getArgNo()] : Into.Rest).add(Part);
    });
  Into.InParts = true;
}

void Footprints::visitParts(const Instruction &Step,
                            function_ref<void(const Value *, const Footprint &)> Visit) {
  if (!isa<CallBase>(Step) || isa<MemIntrinsic>(Step)) {
    for (const MemoryOperand &Operand : memoryOperandsOf(Step))
      if (!isCountdown(Operand.Pointer))
        Visit(Operand.Pointer, Operand.Writes ? Footprint{{}, placesOf(Operand), {}}
                                              : Footprint{placesOf(Operand), {}, {}});
    return;
  }
  Visit(nullptr, ownOf(Step));
  Function *Callee = definedCalleeOf(Step);
  if (!Callee)
    return;
  const auto &Call = cast<CallBase>(Step);
  const Summary &Theirs = summaryOf(*Callee);
  if (!Theirs.InParts || Call.getCalledFunction() != Callee)
    return Visit(nullptr, Theirs.Whole);
  Visit(nullptr, Theirs.Rest);
  for (auto [Number, Part] : Theirs.ByParameter) {
    // Of all that the parameter ever points to, only this call's argument counts.
    Targets Given = Pointers.targetsOf(Call.getArgOperand(Number));
    for (Places *Set : {&Part.Reads, &Part.Writes})
      erase_if(*Set, [&](const Place &Each) {
        return none_of(
            Given, [&](const Target &One) { return Pointers.maySame(One.Object, Each.Object); });
      });
    Visit(Call.getArgOperand(Number), Part);
  }
}

Footprint Footprints::of(const Instruction &Step) {
  Footprint All;
  visitParts(Step, [&](const Value *, const Footprint &Part) { All.add(Part); });
  return All;
}

bool Footprints::overlap(ArrayRef<Place> Left, ArrayRef<Place> Right) const {
  return any_of(Left, [&](const Place &One) {
    return any_of(Right, [&](const Place &Other) {
      if (One.Object != Other.Object || One.Object == Unknown)
        return Pointers.maySame(One.Object, Other.Object);
      return One.Bytes.overlaps(Other.Bytes);
    });
  });
}

std::string nameOf(const PointsTo &Pointers, ObjectId Id) {
  constexpr std::array Fixed{"unknown memory", "rand()",    "drand48()", "input",
                             "output",         "the clock", "strtok()",  "errno"};
  if (Id < Fixed.size())
    return Fixed.at(Id);
  const Object &Subject = Pointers.object(Id);
  if (Subject.What == Object::Kind::Table)
    return "a table of ctype.h";
  if (Subject.What != Object::Kind::Heap)
    return variableName(*Subject.Site);

  // The variable that takes the result, or else any that ever holds it.
  for (const User *Taker : Subject.Site->users())
    if (const auto *Store = dyn_cast<StoreInst>(Taker);
        Store && isa<GlobalVariable, AllocaInst>(Store->getPointerOperand()) &&
        !Store->getPointerOperand()->getName().starts_with("specc_") &&
        Store->getPointerOperand()->getName() != "retval")
      return "*" + variableName(*Store->getPointerOperand());
  return "memory allocated at " +
         sys::path::filename(sourceLineOf(*cast<Instruction>(Subject.Site))).str();
}

std::string sourceLineOf(const Instruction &Step) {
  // Past the inline functions of system headers, which have no use as a place.
  const DILocation *Where = Step.getDebugLoc();
  while (Where && Where->getInlinedAt() && Where->getFilename().starts_with("/usr/"))
    Where = Where->getInlinedAt();
  if (!Where || Where->getLine() == 0)
    return "unknown";
  return fmt::format("{}:{}", Where->getFilename().str(), Where->getLine());
}

} // namespace specc
