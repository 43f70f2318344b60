#include "Plan/Proofs/InPlace.h"

#include "IR/Exits.h"
#include "Plan/Proofs/Buffers.h"
#include "Plan/Proofs/Counters.h"
#include "Plan/Proofs/Sweeps.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace specc {
namespace {

/// Of the task's time.
constexpr double LargestShare = 0.25;
constexpr size_t MostAccesses = 96;

/// A write meets all that a read of the same bytes would.
StoreInst *overwriterOf(Instruction &Load, ScalarEvolution &Evolution) {
  if (!isa<LoadInst>(Load))
    return nullptr;
  const SCEV *Address = Evolution.getSCEV(Load.getOperand(0));
  for (Instruction &Later : make_range(Load.getIterator(), Load.getParent()->end()))
    if (auto *Store = dyn_cast<StoreInst>(&Later);
        Store && getLoadStoreType(Store) == Load.getType() &&
        Evolution.getSCEV(Store->getPointerOperand()) == Address)
      return Store;
  return nullptr;
}

class InspectorBuilder {
public:
  explicit InspectorBuilder(LoopSlice &Steady)
      : Steady(Steady), Subject(Steady.region()),
        Loops(Steady.tools().get<LoopAnalysis>(Steady.code())),
        Evolution(Steady.tools().get<ScalarEvolutionAnalysis>(Steady.code())),
        Expander(Evolution, Steady.code().getDataLayout(), "specc") {}

  /// False if some access cannot be reported.
  bool reportAccesses();

  std::string Letters;
  Slice Reports;

private:
  struct Access {
    Sweep Range;
    /// As in `specc_block`.
    char Letter;
    /// If set, the range counts from this address, which is known only if `Step` runs.
    Instruction *Row = nullptr;
    Instruction *Step = nullptr;
  };
  void collect(Instruction &Step, const MemoryOperand &Operand);
  void report(const Access &Each);
  bool staysPut(const Value *Node, const Loop &Around) const;
  bool collectRow(const Sweep &Single, char Letter);
  void touch(IRBuilder<> &Builder, ArrayRef<Value *> Range);
  void touchRow(const Access &Each, ArrayRef<Value *> Offsets);

  std::vector<Access> Accesses;
  LoopSlice &Steady;
  const Region &Subject;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  SCEVExpander Expander;
  /// A write to one place in every iteration.
  bool Collides = false;
  SmallVector<AllocaInst *> ReachedRows;
};

void InspectorBuilder::collect(Instruction &Step, const MemoryOperand &Operand) {
  const Sweep Single = sweepOf(Step, Operand, Evolution);
  char Letter = letterOf(Operand, Steady.footprintOf(&Step));
  if (collectRow(Single, Letter))
    return;
  Sweep Range = Single;
  assumeNoWrap(Range, Evolution);
  const Loop *Around = Loops.getLoopFor(Step.getParent());
  Collides |= Operand.Writes && !Around;
  for (; Around; Around = Around->getParentLoop()) {
    Collides |=
        Operand.Writes && Around->isOutermost() && Evolution.isLoopInvariant(Range.First, Around);
    if (!widen(Range, *Around, Evolution, Expander))
      break;
  }

  if (Range.At == &Step)
    Range = Single;
  if (!all_of(ArrayRef({Range.First, Range.Size}),
              [&](const SCEV *Term) { return Expander.isSafeToExpandAt(Term, Range.At); })) {
    Range.First = Evolution.getUnknown(Operand.Pointer);
    Range.Size = Evolution.getTruncateOrZeroExtend(Evolution.getUnknown(Operand.Size),
                                                   Single.Size->getType());
  }
  if (none_of(Accesses, [&](Access &Earlier) {
        return Earlier.Letter == Letter && !Earlier.Row && absorb(Earlier.Range, Range, Evolution);
      }))
    Accesses.push_back({Range, Letter});
}

/// Whether it has one value throughout the loop.
bool InspectorBuilder::staysPut(const Value *Node, const Loop &Around) const {
  if (Around.isLoopInvariant(Node))
    return true;
  const auto *Step = cast<Instruction>(Node);
  return isa<LoadInst, GetElementPtrInst, CastInst>(Step) &&
         all_of(Steady.footprintOf(Step).Reads,
                [&](const Place &Bytes) { return Subject.ownership().isReadOnly(Bytes); }) &&
         all_of(Step->operands(), [&](const Use &Operand) { return staysPut(Operand, Around); });
}

/// A condition keeps the load of a row's address inside the loop along that row. The inspector must
/// not load it any sooner, but one report as the loop ends will do.
bool InspectorBuilder::collectRow(const Sweep &Single, char Letter) {
  const Loop *Around = Loops.getLoopFor(Single.At->getParent());
  const auto *Row = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Single.First));
  if (!Around || Around->isOutermost() || !Around->hasDedicatedExits() || !Row ||
      Around->isLoopInvariant(Row->getValue()) || !staysPut(Row->getValue(), *Around))
    return false;
  Sweep Offsets = Single;
  Offsets.First = Evolution.removePointerBase(Single.First);
  if (!widen(Offsets, *Around, Evolution, Expander))
    return false;
  Accesses.push_back({Offsets, Letter, cast<Instruction>(Row->getValue()), Single.At});
  return true;
}

void InspectorBuilder::touch(IRBuilder<> &Builder, ArrayRef<Value *> Range) {
  SmallVector<Value *> Arguments{Builder.getInt32(Letters.size())};
  append_range(Arguments, Range);
  CallInst *Call = callRuntime(Builder, "specc_touch", Builder.getVoidTy(), Arguments);
  Call->setOnlyAccessesInaccessibleMemory();
  Reports.insert(Call);
}

void InspectorBuilder::touchRow(const Access &Each, ArrayRef<Value *> Offsets) {
  Type *Pointer = Each.Row->getType();
  AllocaInst *Reached =
      ReachedRows.emplace_back(IRBuilder<>(&Steady.code().front().front()).CreateAlloca(Pointer));
  IRBuilder<>(Each.Range.At).CreateStore(Constant::getNullValue(Pointer), Reached);
  IRBuilder<>(Each.Step).CreateStore(Each.Row, Reached);
  SmallVector<BasicBlock *> Exits;
  Loops.getLoopFor(Each.Step->getParent())->getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits) {
    IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
    Value *Row = Builder.CreateLoad(Pointer, Reached);
    touch(Builder,
          {Builder.CreatePtrAdd(Row, Offsets[0]), Offsets[1], Offsets[2],
           Builder.CreateSelect(Builder.CreateIsNull(Row), Builder.getInt64(0), Offsets[3])});
  }
}

void InspectorBuilder::report(const Access &Each) {
  const Sweep &Range = Each.Range;
  IRBuilder<> Builder(Range.At);
  SmallVector<Value *> Terms;
  for (const SCEV *Term : {Range.First, Range.Size, Range.Stride, Range.Count})
    Terms.push_back(Expander.expandCodeFor(Term, nullptr, Range.At));
  requireNoWrap(Range, Evolution, Expander);
  Each.Row ? touchRow(Each, Terms) : touch(Builder, Terms);
  Letters += Each.Letter;
}

bool InspectorBuilder::reportAccesses() {
  for (Instruction *Step : Steady.accesses()) {
    const Footprint &Touched = Steady.footprintOf(Step);
    if (StoreInst *Store = overwriterOf(*Step, Evolution);
        Store && isContended(Steady.footprintOf(Store).Writes, Subject))
      continue;
    if (definedCalleeOf(*Step) &&
        (isContended(Touched.Reads, Subject) || isContended(Touched.Writes, Subject)))
      return false;
    for (const MemoryOperand &Operand : memoryOperandsOf(*Step))
      if (isContended(Operand.Writes ? Touched.Writes : Touched.Reads, Subject))
        collect(*Step, Operand);
  }
  for (const Access &Each : Accesses)
    report(Each);
  Expander.clear();
  PromoteMemToReg(ReachedRows, Steady.tools().get<DominatorTreeAnalysis>(Steady.code()));
  return !Collides && Letters.size() <= MostAccesses;
}

bool closeAndCut(LoopSlice &Steady, Slice &Needed, Costs &Prices) {
  Steady.closeBackward(Needed);
  return none_of(Needed,
                 [&](const Instruction *Step) {
                   const Footprint &Touched = Steady.footprintOf(Step);
                   return isContended(Touched.Reads, Steady.region()) ||
                          isContended(Touched.Writes, Steady.region());
                 }) &&
         finishInspector(Steady, Needed, Steady.cost(), Prices);
}

} // namespace

bool isContended(const Places &Reached, const Region &Subject) {
  return any_of(Reached, [&](const Place &Bytes) {
    return Subject.needsTracking(Bytes) && !Subject.isFrame(Bytes.Object);
  });
}

char letterOf(const MemoryOperand &Operand, const Footprint &Touched) {
  // Only memory that is no object of C's can be a file, and so lie at two addresses.
  bool IsUnknown = std::ranges::count(Touched.Writes, Unknown, &Place::Object) != 0;
  return !Operand.Writes ? 'r' : IsUnknown ? 'W' : 'w';
}

bool finishInspector(LoopSlice &Steady, const Slice &Needed, double Whole, Costs &Prices) {
  Function &Code = Steady.code();
  keepOnly(Code, [&](Instruction *Step) { return Needed.contains(Step); });
  returnAtRequirements(Code, SPECC_FINISHED);
  Code.setMemoryEffects(MemoryEffects::unknown());
  Steady.tools().simplify(Code);
  return Prices.ofCall(Code) <= LargestShare * Whole ||
         Steady.tools().get<LoopAnalysis>(Code).empty();
}

bool hasOnlyMemoryEffects(ArrayRef<Function *> Functions) {
  for (Function *Code : Functions)
    for (const Instruction &Step : instructions(*Code)) {
      const auto *Call = dyn_cast<CallBase>(&Step);
      const LibraryFunction *Library = Call ? libraryCalleeOf(*Call) : nullptr;
      if (Step.isVolatile() || Step.isAtomic() || isCallTo(Step, "specc_end_task") ||
          (Library && !isMathFunction(Call->getCalledOperand()->getName())))
        return false;
    }
  return true;
}

std::optional<std::string> cutToInspector(LoopSlice &Steady, ArrayRef<specc_carried> Carried,
                                          Costs &Prices, bool SeparatesBuffers) {
  Function &Code = Steady.code();
  if (!hasOnlyMemoryEffects(Steady.region().functions()))
    return std::nullopt;
  std::vector<Counters> Summed = findCounters(Steady);
  if (SeparatesBuffers)
    for (const Instruction *Load : requireSeparateBuffers(Steady))
      Steady.forgetAccessesOf(Load);
  for (const Counters &Each : Summed)
    for (const Instruction *Step : Each.Accesses)
      Steady.forgetAccessesOf(Step);
  InspectorBuilder Builder(Steady);
  if (!Builder.reportAccesses())
    return std::nullopt;

  // Each chunk has a frame of its own, which the inspector must get right.
  auto IsFolded = [&](const Place &Bytes) {
    return any_of(Carried, [&](const specc_carried &Variable) {
      return Variable.fold != SPECC_NO_FOLD && Bytes.Bytes.At == Offsets{Variable.offset, 0};
    });
  };
  Slice Needed = Builder.Reports;
  for (Instruction &Step : instructions(Code))
    if (isRequirement(Step) || any_of(Steady.footprintOf(&Step).Writes, [&](const Place &Bytes) {
          return Steady.region().isFrame(Bytes.Object) && !IsFolded(Bytes);
        }))
      Needed.insert(&Step);
  return closeAndCut(Steady, Needed, Prices)
             ? std::optional(Builder.Letters + (Summed.empty() ? "" : "+"))
             : std::nullopt;
}

bool cutToScout(LoopSlice &Steady, Costs &Prices) {
  Slice Needed;
  for (Instruction &Step : instructions(Steady.code()))
    if (isRequirement(Step))
      Needed.insert(&Step);
  return closeAndCut(Steady, Needed, Prices);
}

void cutToInPlace(LoopSlice &Steady) {
  for_each(findCounters(Steady), privatize);
  keepOnly(Steady.code(), [](Instruction *Step) { return !isRequirement(*Step); });
  removePauses(Steady.code());
  Steady.tools().simplify(Steady.code());
}

} // namespace specc
