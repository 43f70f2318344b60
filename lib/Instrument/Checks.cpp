#include "Instrument/Checks.h"

#include "Analysis/Reductions.h"
#include "Outline/TaskBody.h"
#include "Plan/Stamps.h"
#include "Plan/Tracking.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace specc {
namespace {

struct Access {
  Check Made;
  uint64_t Objects = 0;
  const SCEV *First = nullptr;
  const SCEV *Size = nullptr;
  bool Movable = false;
  bool Moved = false;

  bool reads() const { return Made.Kind != CheckKind::Write; }
};

class Planner {
public:
  Planner(Function &Code, FunctionEditor &Tools)
      : Code(Code), Dominators(Tools.get<DominatorTreeAnalysis>(Code)),
        Loops(Tools.get<LoopAnalysis>(Code)), Evolution(Tools.get<ScalarEvolutionAnalysis>(Code)),
        Expander(Evolution, Code.getDataLayout(), "specc"),
        Word(Type::getInt64Ty(Code.getContext())) {}

  std::vector<Check> run();

private:
  void collect();
  void dropRepeated();
  void hoistOutOf(const Loop &Around);
  /// The access over the whole loop, if that is one exact range.
  std::optional<Access> overLoop(const Access &Inside, const Loop &Around);
  /// Widens a lookup to all the items that its subscript can reach.
  bool widenToTable(Access &Lookup, const Loop &Around);
  /// False if the read had better stay where it is.
  bool leaveOutOwnWrites(const Access &Read, ArrayRef<Access> Others, const Loop &Around,
                         Access &Whole);
  const SCEV *stepOf(const Access &Inside, const Loop &Around) const;
  std::optional<Rows> rowsOf(const Access &Range);

  Function &Code;
  DominatorTree &Dominators;
  LoopInfo &Loops;
  ScalarEvolution &Evolution;
  SCEVExpander Expander;
  Type *Word;
  std::vector<Access> Accesses;
  /// The objects that the function writes, if it is all that a task runs. Otherwise every object.
  uint64_t TaskWrites = Code.hasFnAttribute(StageMark) ? 0 : ~uint64_t(0);
};

/// The tracker must hear of the comparand before the load.
void sinkStamps(Function &Code) {
  for (Instruction *Step : instructionsOf(Code))
    if (ICmpInst *Test = trackingOf(*Step).StampGroup != 0 ? soleComparisonOf(*Step) : nullptr) {
      Step->moveBefore(Test);
      if (Step->user_back() != Test)
        Step->user_back()->moveBefore(Test);
    }
}

/// A team revokes all permissions around each of its sweeps.
bool entersBlock(const Instruction &Step) {
  Function *Callee = definedCalleeOf(Step);
  return nestedBlockOf(Step) || (Callee && Callee->hasFnAttribute(DelegatesMark));
}

bool holdsBlock(const Loop &Around) {
  return any_of(Around.blocks(), [](const BasicBlock *Part) { return any_of(*Part, entersBlock); });
}

void Planner::collect() {
  sinkStamps(Code);
  auto Reductions = findReductions(Code, Dominators);
  bool LoadCoversStore = none_of(instructions(Code), entersBlock);
  for (Instruction &Step : instructions(Code)) {
    Tracking How = trackingOf(Step);
    TaskWrites |= Step.mayWriteToMemory() ? How.Writes : 0;
    bool Sums = Reductions.lookup(&Step) == SPECC_SUM;
    for (const MemoryOperand &Operand : memoryOperandsOf(Step)) {
      Access Added{{Operand.Writes ? CheckKind::Write : CheckKind::Read, Operand.Pointer,
                    Operand.Size, &Step, How.Site},
                   Operand.Writes ? How.Writes : How.Reads};
      if (Added.Objects == 0 || (Sums && Operand.Writes && LoadCoversStore))
        continue;
      if (Sums)
        Added.Made.Kind =
            getLoadStoreType(&Step)->isIntegerTy(32) ? CheckKind::Add4 : CheckKind::Add8;
      if (isa<LoadInst, StoreInst>(Step))
        Added.Made.Alignment = getLoadStoreAlignment(&Step).value();
      Added.First = Evolution.getSCEV(Operand.Pointer);
      Added.Size = Evolution.getTruncateOrZeroExtend(Evolution.getSCEV(Operand.Size), Word);
      Added.Movable = !Step.isVolatile() && !Step.isAtomic();
      // Where one load of a stamp is compared with another, the later one is the stamp.
      if (const ICmpInst *Test = How.StampGroup != 0 ? soleComparisonOf(Step) : nullptr;
          Test && Dominators.dominates(comparandOf(*Test, Step), &Step)) {
        Added.Made.Comparand = comparandOf(*Test, Step);
        Added.Made.StampGroup = How.StampGroup;
        Added.Movable = false;
      }
      Accesses.push_back(Added);
    }
  }
}

/// A permission lasts to the end of the task, or until a block inside it is entered.
void Planner::dropRepeated() {
  if (any_of(instructions(Code), entersBlock))
    return;
  DenseMap<std::pair<const SCEV *, const SCEV *>, SmallVector<Check, 2>> Seen;
  std::erase_if(Accesses, [&](const Access &Each) {
    SmallVector<Check, 2> &Earlier = Seen[{Each.First, Each.Size}];
    bool Covered = any_of(Earlier, [&](const Check &Other) {
      const Loop *Theirs = Loops.getLoopFor(Other.Before->getParent());
      if (Other.Before == Each.Made.Before)
        return Other.Kind == Each.Made.Kind;
      return (Other.Kind == Each.Made.Kind || Other.Kind == CheckKind::Write) &&
             (!Theirs || Theirs->contains(Each.Made.Before)) &&
             Dominators.dominates(Other.Before, Each.Made.Before);
    });
    if (!Covered && !Each.Made.Comparand)
      Earlier.push_back(Each.Made);
    return Covered;
  });
}

/// Null unless consecutive iterations touch adjacent bytes.
const SCEV *Planner::stepOf(const Access &Inside, const Loop &Around) const {
  const auto *Moving = dyn_cast<SCEVAddRecExpr>(Inside.First);
  if (!Moving || Moving->getLoop() != &Around || !Moving->isAffine() ||
      !Dominators.dominates(Inside.Made.Before->getParent(), Around.getLoopLatch()))
    return nullptr;
  const SCEV *Step = Moving->getStepRecurrence(Evolution);
  return Step == Inside.Size || Step == Evolution.getNegativeSCEV(Inside.Size) ? Step : nullptr;
}

/// Only for an array that the task never writes. Where it fills just the items that it needs, the
/// others would conflict.
bool Planner::widenToTable(Access &Lookup, const Loop &Around) {
  constexpr uint64_t LargestTable = 8192;
  auto *Item = dyn_cast<GetElementPtrInst>(Lookup.Made.Pointer);
  if (!Item || Lookup.Made.Kind != CheckKind::Read || (Lookup.Objects & TaskWrites) != 0 ||
      !Item->getSourceElementType()->isArrayTy() || isa<SCEVAddRecExpr>(Lookup.First))
    return false;
  const SCEV *Table = Evolution.getSCEV(Item->getPointerOperand());
  const SCEV *Offset = Evolution.getMinusSCEV(Lookup.First, Table);
  if (!Evolution.isLoopInvariant(Table, &Around) || isa<SCEVCouldNotCompute>(Offset))
    return false;
  uint64_t Reach = Evolution.getUnsignedRangeMax(Offset)
                       .uadd_sat(Evolution.getUnsignedRangeMax(Lookup.Size))
                       .getLimitedValue();
  if (Reach > LargestTable ||
      Reach > Code.getDataLayout().getTypeAllocSize(Item->getSourceElementType()))
    return false;
  Lookup.First = Table;
  Lookup.Size = Evolution.getConstant(Word, Reach);
  return true;
}

std::optional<Access> Planner::overLoop(const Access &Inside, const Loop &Around) {
  SmallVector<BasicBlock *> Exiting;
  Around.getExitingBlocks(Exiting);
  if (!Inside.Movable || !Evolution.isLoopInvariant(Inside.Size, &Around) || Exiting.empty() ||
      any_of(Exiting, [&](const BasicBlock *Exit) {
        return !Dominators.dominates(Inside.Made.Before->getParent(), Exit);
      }))
    return std::nullopt;

  Access Whole = Inside;
  Whole.Made.Before = Around.getLoopPreheader()->getTerminator();
  Whole.Moved = true;
  if (!Evolution.isLoopInvariant(Inside.First, &Around) && !widenToTable(Whole, Around)) {
    const SCEV *Step = stepOf(Inside, Around);
    const SCEV *Repeats = Evolution.getBackedgeTakenCount(&Around);
    if (!Step || isa<SCEVCouldNotCompute>(Repeats))
      return std::nullopt;
    Repeats = Evolution.getTruncateOrZeroExtend(Repeats, Word);
    Whole.First = cast<SCEVAddRecExpr>(Inside.First)->getStart();
    if (Step != Inside.Size)
      Whole.First = Evolution.getAddExpr(Whole.First, Evolution.getMulExpr(Step, Repeats));
    Whole.Size =
        Evolution.getMulExpr(Inside.Size, Evolution.getAddExpr(Repeats, Evolution.getOne(Word)));
  }
  if (!Expander.isSafeToExpandAt(Whole.First, Whole.Made.Before) ||
      !Expander.isSafeToExpandAt(Whole.Size, Whole.Made.Before))
    return std::nullopt;
  return Whole;
}

/// A read that trails a write, as `row[j - 1]` trails `row[j]`, sees old bytes
/// only until it reaches the place where the write began.
bool Planner::leaveOutOwnWrites(const Access &Read, ArrayRef<Access> Others, const Loop &Around,
                                Access &Whole) {
  for (const Access &Write : Others) {
    if (Write.Made.Kind != CheckKind::Write || (Write.Objects & Read.Objects) == 0)
      continue;
    // A variable that is read first, and then updated.
    if (Write.First == Read.First && Evolution.isLoopInvariant(Read.First, &Around) &&
        Dominators.dominates(Read.Made.Before, Write.Made.Before))
      continue;
    const SCEV *Step = stepOf(Read, Around);
    if (!Step || Read.Moved)
      return false;
    bool Comparable = stepOf(Write, Around) == Step && Write.Size == Read.Size;
    if (!Comparable) {
      if (Evolution.getPointerBase(Write.First) == Evolution.getPointerBase(Read.First))
        return false;
      continue;
    }
    auto StartOf = [&](const Access &Each) {
      return Evolution.getPtrToIntExpr(cast<SCEVAddRecExpr>(Each.First)->getStart(), Word);
    };
    bool Upward = Step == Read.Size;
    const SCEV *Lead = Upward ? Evolution.getMinusSCEV(StartOf(Write), StartOf(Read))
                              : Evolution.getMinusSCEV(StartOf(Read), StartOf(Write));
    // A lead of less than one item wraps around, and trims nothing.
    const SCEV *Trimmed = Evolution.getAddExpr(
        Read.Size, Evolution.getUMinExpr(Evolution.getMinusSCEV(Lead, Read.Size),
                                         Evolution.getMinusSCEV(Whole.Size, Read.Size)));
    if (!Expander.isSafeToExpandAt(Trimmed, Whole.Made.Before))
      return false;
    if (!Upward)
      Whole.First = Evolution.getAddExpr(Whole.First, Evolution.getMinusSCEV(Whole.Size, Trimmed));
    Whole.Size = Trimmed;
  }
  return true;
}

void Planner::hoistOutOf(const Loop &Around) {
  uint64_t CallsRead = 0;
  uint64_t CallsWrite = 0;
  for (const BasicBlock *Part : Around.blocks())
    for (const Instruction &Step : *Part)
      if (const auto *Call = dyn_cast<CallBase>(&Step);
          Call && (definedCalleeOf(Step) || libraryCalleeOf(*Call))) {
        CallsRead |= trackingOf(Step).Reads;
        CallsWrite |= trackingOf(Step).Writes;
      }
  std::vector<Access> Inside;
  copy_if(Accesses, std::back_inserter(Inside),
          [&](const Access &Each) { return Around.contains(Each.Made.Before); });

  auto Hoist = [&](bool Reading, function_ref<bool(const Access &, Access &)> Allowed) {
    for (Access &Each : Accesses)
      if (Each.reads() == Reading && Loops.getLoopFor(Each.Made.Before->getParent()) == &Around)
        if (std::optional<Access> Whole = overLoop(Each, Around); Whole && Allowed(Each, *Whole))
          Each = *Whole;
  };
  Hoist(true, [&](const Access &Read, Access &Whole) {
    if ((Read.Objects & CallsWrite) != 0)
      return false;
    if (Read.Made.Kind == CheckKind::Read)
      return leaveOutOwnWrites(Read, Inside, Around, Whole);
    return none_of(Inside, [&](const Access &Other) {
      return Other.Made.Kind == CheckKind::Write && (Other.Objects & Read.Objects) != 0;
    });
  });
  uint64_t StillRead = CallsRead;
  for (const Access &Each : Accesses)
    if (Each.reads() && Around.contains(Each.Made.Before))
      StillRead |= Each.Objects;
  Hoist(false, [&](const Access &Write, Access &) { return (Write.Objects & StillRead) == 0; });
}

std::optional<Rows> Planner::rowsOf(const Access &Range) {
  const Loop *Around = Loops.getLoopFor(Range.Made.Before->getParent());
  const auto *Moving = dyn_cast<SCEVAddRecExpr>(Range.First);
  if (!Moving || Moving->getLoop() != Around || !Moving->isAffine() ||
      !Around->getLoopPreheader() || !Evolution.isLoopInvariant(Range.Size, Around) ||
      holdsBlock(*Around))
    return std::nullopt;
  const SCEV *Repeats = Evolution.getSymbolicMaxBackedgeTakenCount(Around);
  if (isa<SCEVCouldNotCompute>(Repeats) || Evolution.getTypeSizeInBits(Repeats->getType()) > 64)
    return std::nullopt;
  std::array Terms{Evolution.getPtrToIntExpr(Moving->getStart(), Word),
                   Moving->getStepRecurrence(Evolution), Range.Size,
                   Evolution.getNoopOrZeroExtend(Repeats, Word)};
  Rows Found{Around->getLoopPreheader()->getTerminator()};
  if (!all_of(Terms,
              [&](const SCEV *Term) { return Expander.isSafeToExpandAt(Term, Found.Before); }))
    return std::nullopt;
  for (auto [Field, Term] : zip_equal(Found.Fields, Terms))
    Field = Expander.expandCodeFor(Term, Word, Found.Before);
  return Found;
}

std::vector<Check> Planner::run() {
  collect();
  SmallVector<Loop *> OuterFirst = Loops.getLoopsInPreorder();
  for (const Loop *Around : reverse(OuterFirst))
    if (Around->isLoopSimplifyForm() && !holdsBlock(*Around))
      hoistOutOf(*Around);
  std::ranges::stable_sort(Accesses, {}, [](const Access &Each) { return !Each.Moved; });
  dropRepeated();

  std::vector<Check> Checks;
  for (const Access &Each : Accesses) {
    Check &Added = Checks.emplace_back(Each.Made);
    if (Each.Moved) {
      Added.Pointer = Expander.expandCodeFor(Each.First, nullptr, Added.Before);
      Added.Size = Expander.expandCodeFor(Each.Size, Word, Added.Before);
      Added.Table = rowsOf(Each);
    }
  }
  Expander.clear();
  std::ranges::stable_sort(Checks, {}, &Check::Kind);
  return Checks;
}

} // namespace

std::vector<Check> planChecks(Function &Code, FunctionEditor &Tools) {
  return Planner(Code, Tools).run();
}

} // namespace specc
