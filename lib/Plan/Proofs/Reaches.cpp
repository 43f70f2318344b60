#include "Plan/Proofs/Reaches.h"

#include "IR/Exits.h"
#include "Plan/Proofs/InPlace.h"
#include "Plan/Proofs/Lines.h"
#include "Plan/Proofs/Sweeps.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// A condition keeps the load of a row's address, or of a structure's field, inside a loop. The
/// inspector loads it before.
void hoistFixedValues(LoopSlice &Head) {
  LoopInfo &Loops = Head.tools().get<LoopAnalysis>(Head.code());
  SmallVector<Loop *> OuterFirst = Loops.getLoopsInPreorder();
  for (Loop *Each : reverse(OuterFirst)) {
    LoopBlocksRPO Order(Each);
    Order.perform(&Loops);
    for (BasicBlock *Part : Order)
      for (Instruction &Step : make_early_inc_range(*Part)) {
        auto *Load = dyn_cast<LoadInst>(&Step);
        bool Moves = canLoadEarly(Step, Head) || isCallTo(Step, "specc_readable") ||
                     (!Step.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&Step));
        if (!Moves || !Each->getLoopPreheader() || !Each->hasLoopInvariantOperands(&Step))
          continue;
        Step.moveBefore(Each->getLoopPreheader()->getTerminator());
        Step.dropPoisonGeneratingAnnotations();
        Step.dropUBImplyingAttrsAndMetadata();
        if (Load)
          guardLoad(*Load);
      }
  }
  Head.reanalyze();
}

class ReachReporter {
public:
  ReachReporter(LoopSlice &Head, const Strands &Parts)
      : Head(Head), Parts(Parts), Loops(Head.tools().get<LoopAnalysis>(Head.code())),
        Dominators(Head.tools().get<DominatorTreeAnalysis>(Head.code())),
        Evolution(Head.tools().get<ScalarEvolutionAnalysis>(Head.code())),
        Expander(Evolution, Head.code().getDataLayout(), "specc") {}

  bool reportStrand(const Strand &Subject, unsigned Number);
  bool reportLog(Instruction &Store);
  void finish();

  std::vector<specc_strand_access> Accesses;
  Slice Reports;

private:
  struct Access {
    Sweep Range;
    char Letter;
    /// If set, the range is one of pointers to rows, and this is the offset in each.
    const SCEV *InRow = nullptr;
    const SCEV *SizeInRow = nullptr;
  };
  void collect(Instruction &Step, const MemoryOperand &Operand);
  bool collectRows(const Sweep &Single, char Letter);
  void add(Access New);
  bool reportLine(const Access &Each, const SCEV *First, BasicBlock *Part, unsigned Depth = 0);
  bool reportEach(const Access &Each);
  Taps *tapsAround(const Instruction &Step);
  Instruction *placeFor(Instruction *At, ArrayRef<const SCEV *> Terms) const;
  Value *expand(const SCEV *Term, Instruction *At);
  void call(StringRef Name, Instruction *At, ArrayRef<Value *> Arguments);
  void reach(char Letter, Instruction *At, ArrayRef<Value *> Arguments);

  LoopSlice &Head;
  const Strands &Parts;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &Evolution;
  SCEVExpander Expander;
  MapVector<const Loop *, std::unique_ptr<Taps>> Interchanged;
  IntegerType *Word = Type::getInt64Ty(Head.code().getContext());
  Value *Zero = ConstantInt::get(Word, 0);

  // Of the present strand.
  unsigned Present = 0;
  Loop *Along = nullptr;
  Value *Positions = nullptr;
  std::vector<Access> Collected;
};

Value *ReachReporter::expand(const SCEV *Term, Instruction *At) {
  IRBuilder<> Builder(At);
  return Builder.CreateBitOrPointerCast(
      Builder.CreateFreeze(Expander.expandCodeFor(Term, nullptr, At)), Word);
}

void ReachReporter::call(StringRef Name, Instruction *At, ArrayRef<Value *> Arguments) {
  IRBuilder<> Builder(At);
  CallInst *Call = callRuntime(Builder, Name, Builder.getVoidTy(), Arguments);
  Call->setOnlyAccessesInaccessibleMemory();
  Reports.insert(Call);
}

void ReachReporter::reach(char Letter, Instruction *At, ArrayRef<Value *> Arguments) {
  SmallVector<Value *> All{IRBuilder<>(At).getInt32(Accesses.size())};
  append_range(All, Arguments);
  call("specc_reach", At, All);
  Accesses.push_back({Present, Letter});
}

/// Above the branches that the inspector cannot follow. Null if the terms are not known there.
Instruction *ReachReporter::placeFor(Instruction *At, ArrayRef<const SCEV *> Terms) const {
  At = At->getParent()->getTerminator();
  const Loop *Around = Loops.getLoopFor(At->getParent());
  auto IsReached = [&](const BasicBlock *Part) {
    ArrayRef<Instruction *> Branches = Head.branchesControlling(Part);
    return Parts.isKnownAhead(Slice(Branches.begin(), Branches.end()));
  };
  auto FollowsLoop = [&] {
    return Along && isPotentiallyReachable(Along->getHeader(), At->getParent());
  };
  for (bool Followed = FollowsLoop(); !IsReached(At->getParent());) {
    At = Dominators.getNode(At->getParent())->getIDom()->getBlock()->getTerminator();
    // It must still run as often, and at the same position.
    if ((Around && !Around->contains(At)) || FollowsLoop() != Followed)
      return nullptr;
  }
  return all_of(Terms, [&](const SCEV *Term) { return Expander.isSafeToExpandAt(Term, At); })
             ? At
             : nullptr;
}

/// `rows[k][j]`, in a loop over k.
bool ReachReporter::collectRows(const Sweep &Single, char Letter) {
  const Loop *Around = Loops.getLoopFor(Single.At->getParent());
  const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Single.First));
  auto *Row = Base ? dyn_cast<LoadInst>(Base->getValue()) : nullptr;
  if (!Around || Around == Along || !Row || !Around->contains(Row) ||
      Row->getAlign() < sizeof(void *))
    return false;
  const Places &Table = Head.footprintOf(Row).Reads;
  const SCEV *Offset = Evolution.removePointerBase(Single.First);
  Sweep Pointers = Single;
  Pointers.First = Evolution.getSCEV(Row->getPointerOperand());
  Pointers.Size = Evolution.getOne(Word);
  if (Table.empty() || !Parts.sharedOf(Row).empty() ||
      !all_of(Table,
              [&](const Place &Bytes) { return Head.region().ownership().isReadOnly(Bytes); }) ||
      !Evolution.isLoopInvariant(Offset, Around) || !Evolution.isLoopInvariant(Single.Size, Around))
    return false;
  assumeNoWrap(Pointers, Evolution);
  if (!widen(Pointers, *Around, Evolution, Expander))
    return false;
  Collected.push_back({Pointers, Letter, Offset, Single.Size});
  return true;
}

/// Neighbours in a row need one report, and a write meets all that a read of its bytes would.
void ReachReporter::add(Access New) {
  constexpr int64_t Near = 32;
  for (Access &Known : Collected) {
    Sweep &Old = Known.Range;
    const Sweep &Range = New.Range;
    if (Known.InRow || Old.At->getParent() != Range.At->getParent() || Old.Stride != Range.Stride ||
        Old.Count != Range.Count ||
        std::tie(Old.Origin, Old.Reach, Old.Signed) !=
            std::tie(Range.Origin, Range.Reach, Range.Signed))
      continue;
    const auto *Gap = dyn_cast<SCEVConstant>(Evolution.getMinusSCEV(Range.First, Old.First));
    if (!Gap || Gap->getAPInt().abs().ugt(Near) ||
        (Known.Letter != New.Letter && (!Gap->isZero() || Old.Size != Range.Size)))
      continue;
    const SCEV *Least = Evolution.getSMinExpr(Gap, Evolution.getZero(Word));
    Old.First = Evolution.getAddExpr(Old.First, Least);
    Old.Size = Evolution.getMinusSCEV(
        Evolution.getSMaxExpr(Old.Size, Evolution.getAddExpr(Gap, Range.Size)), Least);
    Known.Letter = Known.Letter == 'r' || New.Letter == 'W' ? New.Letter : Known.Letter;
    return;
  }
  Collected.push_back(New);
}

void ReachReporter::collect(Instruction &Step, const MemoryOperand &Operand) {
  const Sweep Single = sweepOf(Step, Operand, Evolution);
  char Letter = letterOf(Operand, Parts.sharedOf(&Step));
  if (collectRows(Single, Letter))
    return;
  Sweep Range = Single;
  assumeNoWrap(Range, Evolution);
  for (const Loop *Around = Loops.getLoopFor(Step.getParent());
       Around && Around != Along && widen(Range, *Around, Evolution, Expander);)
    Around = Around->getParentLoop();
  add({Range.At == &Step ? Single : Range, Letter});
}

/// Null unless it is in a counted loop just inside the strand's.
Taps *ReachReporter::tapsAround(const Instruction &Step) {
  const Loop *Around = Loops.getLoopFor(Step.getParent());
  if (Around->getParentLoop() != Along)
    return nullptr;
  std::unique_ptr<Taps> &Found = Interchanged[Around];
  if (!Found)
    Found = std::make_unique<Taps>(Head, *Around, Expander);
  return Found->areCounted() ? Found.get() : nullptr;
}

void ReachReporter::finish() {
  Expander.clear();
  for (auto &[Deeper, Each] : Interchanged)
    Each->repeatForEach();
  Head.reanalyze();
}

bool ReachReporter::reportLine(const Access &Each, const SCEV *First, BasicBlock *Part,
                               unsigned Depth) {
  constexpr unsigned MostChoices = 3;
  const Sweep &Range = Each.Range;
  Taps *Deeper = tapsAround(*Range.At);
  LineBuilder Lines(*Along, Deeper, Positions, Parts, Evolution, Expander);
  Value *Size = Lines.fixed(Range.Size);
  Value *Stride = Lines.fixed(Range.Stride);
  Value *Count = Lines.fixed(Range.Count);
  if (!Size || !Stride || !Count)
    return false;
  Lines.keepPositionsOf(Range.At->getParent(), Dominators);
  if (Part != Range.At->getParent())
    Lines.keepPositionsOf(Part, Dominators);
  Instruction *At = Along->getLoopPreheader()->getTerminator();
  if (std::optional<Line> Found = Lines.follow(Deeper ? Deeper->atOneTap(First) : First)) {
    Lines.commit();
    reach(Each.Letter, At,
          {Lines.firstPosition(), Lines.positions(), Found->First, Found->Last, Found->Slack,
           IRBuilder<>(At).CreateAdd(Size, ConstantInt::get(Word, Found->Spread)), Stride, Count,
           Zero});
    return true;
  }

  // The optimizer makes one access of those in the arms of a branch.
  Instruction *Choice = nullptr;
  SCEVExprContains(First, [&](const SCEV *Term) {
    auto *Step = isa<SCEVUnknown>(Term) ? dyn_cast<Instruction>(cast<SCEVUnknown>(Term)->getValue())
                                        : nullptr;
    if (isa_and_nonnull<PHINode, SelectInst>(Step) &&
        Loops.getLoopFor(Step->getParent()) == Along &&
        (isa<SelectInst>(Step) || Step->getParent() != Along->getHeader()))
      Choice = Step;
    return Choice != nullptr;
  });
  return Choice && Depth < MostChoices &&
         all_of(
             drop_begin(Choice->operands(), isa<SelectInst>(Choice) ? 1 : 0),
             [&](Use &Arm) {
               ValueToSCEVMapTy Taken{{Choice, Evolution.getSCEV(Arm)}};
               auto *Join = dyn_cast<PHINode>(Choice);
               return reportLine(Each, SCEVParameterRewriter::rewrite(First, Evolution, Taken),
                                 Join ? Join->getIncomingBlock(Arm) : Part, Depth + 1);
             });
}

bool ReachReporter::reportEach(const Access &Each) {
  Sweep Range = Each.Range;
  const SCEV *First = Each.InRow ? Each.InRow : Range.First;
  const SCEV *Size = Each.InRow ? Each.SizeInRow : Range.Size;
  Range.At = placeFor(Range.At, {Range.First, First, Size, Range.Stride, Range.Count});
  if (!Range.At)
    return false;
  requireNoWrap(Range, Evolution, Expander);
  const SCEV *Position =
      Along && Along->contains(Each.Range.At)
          ? Evolution.getAddRecExpr(Evolution.getZero(Word), Evolution.getOne(Word), Along,
                                    SCEV::FlagAnyWrap)
          : Evolution.getMinusOne(Word);
  Value *Start = expand(First, Range.At);
  reach(Each.Letter, Range.At,
        {expand(Position, Range.At), ConstantInt::get(Word, 1), Start, Start, Zero,
         expand(Size, Range.At), expand(Range.Stride, Range.At), expand(Range.Count, Range.At),
         Each.InRow ? expand(Range.First, Range.At) : Zero});
  return true;
}

bool ReachReporter::reportStrand(const Strand &Subject, unsigned Number) {
  Present = Number;
  Along = Subject.Header ? Loops.getLoopFor(Subject.Header) : nullptr;
  Collected.clear();
  for (Instruction *Step : instructionsOf(Head.code())) {
    Footprint Shared = Subject.Steps.contains(Step) ? Parts.sharedOf(Step) : Footprint();
    if (!Shared.empty() && definedCalleeOf(*Step))
      return false;
    for (const MemoryOperand &Operand : memoryOperandsOf(*Step))
      if (!(Operand.Writes ? Shared.Writes : Shared.Reads).empty())
        collect(*Step, Operand);
  }
  auto IsInLoop = [&](const Access &Each) { return Along && Along->contains(Each.Range.At); };
  // Those before the loop must be reported before its length is.
  for (const Access &Each : Collected)
    if (!IsInLoop(Each) && !reportEach(Each))
      return false;
  if (!Along)
    return true;

  Instruction *Before = Along->getLoopPreheader()->getTerminator();
  const SCEV *Repeats = Along->getExitingBlock()
                            ? repeatsOf(*Along, Evolution, Expander)
                            : Evolution.getExitCount(Along, Along->getLoopLatch());
  if (isa<SCEVCouldNotCompute>(Repeats) || !Expander.isSafeToExpandAt(Repeats, Before))
    return false;
  Positions = expand(Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Repeats, Word),
                                          Evolution.getOne(Word)),
                     Before);
  for (const SCEV *First : sideExitsOf(*Along, Evolution)) {
    if (isa<SCEVCouldNotCompute>(First) || !Expander.isSafeToExpandAt(First, Before))
      return false;
    Value *Position = expand(Evolution.getTruncateOrZeroExtend(First, Word), Before);
    IRBuilder<> Builder(Before);
    require(Builder,
            Builder.CreateICmpUGE(Position, Builder.CreateSub(Positions, Builder.getInt64(1))),
            "leaves a strand early");
  }
  call("specc_pass", Before, {IRBuilder<>(Before).getInt32(Number), Positions});
  return all_of(make_filter_range(Collected, IsInLoop), [&](const Access &Each) {
    return (!Each.InRow && !Each.Range.Origin &&
            (Loops.getLoopFor(Each.Range.At->getParent()) == Along || tapsAround(*Each.Range.At)) &&
            reportLine(Each, Each.Range.First, Each.Range.At->getParent())) ||
           reportEach(Each);
  });
}

bool ReachReporter::reportLog(Instruction &Store) {
  const SCEV *Size = Evolution.getSCEV(memoryOperandsOf(Store).front().Size);
  Instruction *At = Head.code().front().getTerminator();
  if (const Loop *Around = Loops.getLoopFor(Store.getParent())) {
    const SCEV *Repeats = repeatsOf(*Around, Evolution, Expander);
    if (isa<SCEVCouldNotCompute>(Repeats) || !Around->getLoopPreheader())
      return false;
    Size = Evolution.getMulExpr(
        Size, Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Repeats, Word),
                                   Evolution.getOne(Word)));
    At = placeFor(Around->getLoopPreheader()->getTerminator(), Size);
  }
  if (At)
    call("specc_expect_log", At, expand(Size, At));
  return At != nullptr;
}

} // namespace

std::optional<std::vector<specc_strand_access>>
cutToStrandInspector(LoopSlice &Head, const Strands &Parts, const Slice &Logs, Costs &Prices) {
  constexpr size_t MostReports = 64;
  double Whole = Head.cost();
  hoistFixedValues(Head);
  ReachReporter Reporter(Head, Parts);
  for (auto [Number, Each] : enumerate(Parts.all()))
    if (!Reporter.reportStrand(Each, Number))
      return std::nullopt;
  if (!all_of(Logs, [&](Instruction *Store) { return Reporter.reportLog(*Store); }))
    return std::nullopt;
  Reporter.finish();
  Slice Needed = Reporter.Reports;
  for (Instruction &Step : instructions(Head.code()))
    if ((isRequirement(Step) && !Parts.unforeseenExits().contains(&Step)) ||
        any_of(Head.footprintOf(&Step).Writes,
               [&](const Place &Bytes) { return Head.region().isFrame(Bytes.Object); }))
      Needed.insert(&Step);
  if (Reporter.Accesses.size() > MostReports || !Parts.isKnownAhead(Needed))
    return std::nullopt;
  Head.closeBackward(Needed);
  return finishInspector(Head, Needed, Whole, Prices) ? std::optional(Reporter.Accesses)
                                                      : std::nullopt;
}

} // namespace specc
