#include "Analysis/Ranges.h"

#include "Analysis/Footprint.h"
#include "Analysis/Path.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <set>

using namespace llvm;

namespace specc {
namespace {

constexpr size_t MostBases = 8;
constexpr size_t MostBlockVisits = 20'000;

/// That a sum of values is at least 0 at a loop's header.
struct Invariant {
  struct Part {
    Value *Node;
    int64_t Factor;
    /// For one of the header's own: its value on entry.
    bool Initial = false;
  };
  std::vector<Part> Parts;
  int64_t Constant = 0;
};

bool isCounted(const Value *Node) {
  return Node->getType()->isIntOrPtrTy() && !Node->getType()->isIntegerTy(1);
}

/// The loop's variables only grow or only shrink, keep pace with each other, or
/// stay near what they are compared with.
std::vector<Invariant> guessInvariants(const Loop &Around) {
  constexpr size_t MostVariables = 5;
  std::vector<PHINode *> Variables;
  for (PHINode &Each : Around.getHeader()->phis())
    if (isCounted(&Each) && Variables.size() < MostVariables)
      Variables.push_back(&Each);

  std::vector<Invariant> Guesses;
  auto BothWays = [&](std::initializer_list<std::pair<PHINode *, int64_t>> Changes) {
    for (int64_t Sign : {1, -1}) {
      Invariant &Added = Guesses.emplace_back();
      for (auto [Variable, Factor] : Changes)
        append_range(Added.Parts, ArrayRef<Invariant::Part>({{Variable, Sign * Factor},
                                                             {Variable, -Sign * Factor, true}}));
    }
  };
  for (auto [Index, One] : enumerate(Variables)) {
    BothWays({{One, 1}});
    for (PHINode *Two : drop_begin(Variables, Index + 1)) {
      BothWays({{One, 1}, {Two, -1}});
      BothWays({{One, 1}, {Two, 1}});
      for (PHINode *Total : Variables)
        if (Total != One && Total != Two)
          BothWays({{Total, 1}, {One, -1}, {Two, -1}});
    }
  }
  for (PHINode *Variable : Variables)
    for (User *Taker : Variable->users())
      if (auto *Test = dyn_cast<ICmpInst>(Taker); Test && Around.contains(Test))
        for (int64_t Sign : {1, -1})
          for (int64_t Slack : {0, 1})
            Guesses.push_back({{{Test->getOperand(0), Sign}, {Test->getOperand(1), -Sign}}, Slack});
  // What it is compared with must be computed from nothing but those variables.
  std::erase_if(Guesses, [&](const Invariant &Guess) {
    return any_of(Guess.Parts, [&](const Invariant::Part &Each) {
      return !Around.isLoopInvariant(Each.Node) && !is_contained(Variables, Each.Node) &&
             !(isa<BinaryOperator>(Each.Node) &&
               Around.hasLoopInvariantOperands(cast<Instruction>(Each.Node)));
    });
  });
  return Guesses;
}

std::optional<int64_t> pointerStepOf(const PHINode &Variable, const Loop &Around) {
  APInt Step(64, 0);
  bool Walks = Variable.getType()->isPointerTy() && Around.getLoopLatch() &&
               Variable.getIncomingValueForBlock(Around.getLoopLatch())
                       ->stripAndAccumulateConstantOffsets(Variable.getDataLayout(), Step, false) ==
                   &Variable;
  return Walks && Step.getSignificantBits() < 20 ? std::optional(Step.getSExtValue())
                                                 : std::nullopt;
}

class RangeProof {
public:
  RangeProof(Function &Code, const Function &Self, function_ref<bool(const Instruction &)> Matters);
  std::optional<ProvenRanges> run();

private:
  void guessBounds();
  void walk(Path Known, Instruction *From);
  void follow(Path Known, BasicBlock *From, BasicBlock *To);
  bool enterLoop(Path &Known, BasicBlock *From, const Loop &Around);
  void visit(Path &Known, Instruction &Step);
  void visitRecursion(Path &Known, CallBase &Call);
  void access(Path &Known, const Term &First, const Linear &Size);
  /// With `Call`, for the arguments that it passes.
  Linear valueOf(Path &Known, const Bound &Limit, CallBase *Call);
  GlobalVariable *fixedGlobalIn(const Instruction &Step) const;
  std::vector<Linear> preconditionsOf(const Linear &Given, Type *Of) const;

  Function &Code;
  const Function &Self;
  function_ref<bool(const Instruction &)> Matters;
  Prover Logic;
  DominatorTree Dominators{Code};
  LoopInfo Loops{Dominators};

  std::map<const Loop *, std::vector<Invariant>> Invariants;
  std::set<const PHINode *> Inexact;
  /// The arguments that a recursive call may make negative or large.
  std::set<const Argument *> Unconstrained;
  /// The first load of each global that never changes stands for all of them.
  MapVector<GlobalVariable *, LoadInst *> FixedGlobals;
  /// By base: an argument, a global, or such a load.
  MapVector<Value *, Range> Ranges;
  std::set<const Value *> Used;
  size_t Visits = 0;
  bool Changed = false;
  bool Failed = false;
};

GlobalVariable *RangeProof::fixedGlobalIn(const Instruction &Step) const {
  const auto *Load = dyn_cast<LoadInst>(&Step);
  auto *Global = Load ? dyn_cast<GlobalVariable>(Load->getOperand(0)) : nullptr;
  return Global && !Matters(Step) && Global->getValueType() == Load->getType() ? Global : nullptr;
}

RangeProof::RangeProof(Function &Code, const Function &Self,
                       function_ref<bool(const Instruction &)> Matters)
    : Code(Code), Self(Self), Matters(Matters) {
  for (const Loop *Around : Loops.getLoopsInPreorder())
    Invariants[Around] = guessInvariants(*Around);
  for (Instruction &Step : instructions(Code))
    if (GlobalVariable *Global = fixedGlobalIn(Step))
      FixedGlobals.try_emplace(Global, cast<LoadInst>(&Step));
  guessBounds();
}

/// A base plus so many items: none, an argument or the sum of two, or one more.
void RangeProof::guessBounds() {
  std::set<int64_t> ItemSizes;
  SetVector<Value *> Bases;
  std::vector<Value *> Counts;
  for (Argument &Each : Code.args()) {
    if (Each.getType()->isPointerTy())
      Bases.insert(&Each);
    else if (isCounted(&Each))
      Counts.push_back(&Each);
  }
  for (Instruction &Step : instructions(Code)) {
    if (auto *Address = dyn_cast<GetElementPtrInst>(&Step)) {
      Type *Item = Address->getSourceElementType();
      ItemSizes.insert(Code.getDataLayout().getTypeAllocSize(
          Item->isArrayTy() && Address->getNumIndices() > 1 ? Item->getArrayElementType() : Item));
      if (isa<GlobalVariable>(Address->getPointerOperand()))
        Bases.insert(Address->getPointerOperand());
    } else if (isa<StoreInst>(Step) && isa<Argument>(Step.getOperand(1))) {
      ItemSizes.insert(Code.getDataLayout().getTypeStoreSize(Step.getOperand(0)->getType()));
    }
  }
  for (auto [Global, Load] : FixedGlobals)
    if (Load->getType()->isPointerTy())
      Bases.insert(Load);
  std::erase_if(ItemSizes, [](int64_t Size) { return Size > 1 << 20; });

  for (Value *Base : Bases) {
    auto *Load = dyn_cast<LoadInst>(Base);
    Bound::Part Origin{Load ? Load->getOperand(0) : Base, Load != nullptr};
    std::vector<Bound> Guesses{{{Origin}}};
    for (int64_t Size : ItemSizes)
      for (auto [Index, Count] : enumerate(Counts)) {
        Guesses.push_back({{Origin, {Count, false, Size}}});
        for (Value *Other : drop_begin(Counts, Index + 1))
          Guesses.push_back({{Origin, {Count, false, Size}, {Other, false, Size}}});
      }
    for (Value *Other : Bases)
      if (Other != Base && isa<Argument>(Other) && isa<Argument>(Base))
        Guesses.push_back({{{Other}}});
    Range &Made = Ranges[Base] = {Guesses, Guesses};
    for (const Bound &Each : Guesses)
      for (int64_t Size : ItemSizes)
        if (Each.Parts.size() == 1 || Each.Parts.back().Factor == Size)
          Made.Upper.push_back({Each.Parts, Size});
  }
}

Linear RangeProof::valueOf(Path &Known, const Bound &Limit, CallBase *Call) {
  Linear Sum = Limit.Offset;
  for (auto [Node, Loaded, Factor] : Limit.Parts) {
    if (Loaded)
      Node = FixedGlobals[cast<GlobalVariable>(Node)];
    else if (Call && isa<Argument>(Node))
      Node = Call->getArgOperand(cast<Argument>(Node)->getArgNo());
    Sum = Sum + Known.termOf(Node).Value * Factor;
  }
  return Sum;
}

void RangeProof::access(Path &Known, const Term &First, const Linear &Size) {
  if (isa_and_nonnull<AllocaInst>(First.Base))
    return;
  auto *Found = Ranges.find(First.Base);
  Failed |= Found == Ranges.end();
  if (Failed)
    return;
  Changed |= Used.insert(First.Base).second;
  auto &[Lower, Upper] = Found->second;
  Changed |= std::erase_if(Lower, [&](const Bound &Each) {
               return !Known.proves(First.Value - valueOf(Known, Each, nullptr));
             }) != 0;
  Changed |= std::erase_if(Upper, [&](const Bound &Each) {
               return !Known.proves(valueOf(Known, Each, nullptr) - First.Value - Size);
             }) != 0;
  Failed |= Lower.empty() || Upper.empty();
}

std::vector<Linear> RangeProof::preconditionsOf(const Linear &Given, Type *Of) const {
  if (!Of->isIntegerTy() || Of->getIntegerBitWidth() < 32)
    return {};
  unsigned Bits = ProvenRanges::bitsOf(*Of);
  return {Given, Linear((int64_t(1) << Bits) - 1) - Given};
}

void RangeProof::visitRecursion(Path &Known, CallBase &Call) {
  // A bound on an argument whose value is not known would say nothing.
  for (Argument &Parameter : Code.args()) {
    if (!isCounted(&Parameter) || Parameter.getType()->isPointerTy())
      continue;
    Value *Given = Call.getArgOperand(Parameter.getArgNo());
    if (Term Passed = Known.termOf(Given); !Known.isTrueValue(Passed, Given->getType(), true))
      Known.bind(Given, {Known.fresh()});
    for (const Linear &Needed : preconditionsOf(Known.termOf(Given).Value, Given->getType()))
      if (!Unconstrained.contains(&Parameter) && !Known.proves(Needed))
        Changed |= Unconstrained.insert(&Parameter).second;
  }
  // A copy, since checking an access drops bounds.
  for (const auto &[Base, Limits] : decltype(Ranges)(Ranges)) {
    if (!Used.contains(Base))
      continue;
    Path Inside = Known;
    Linear Byte = Inside.fresh();
    for (const Bound &Each : Limits.Lower)
      Inside.assume(Byte - valueOf(Inside, Each, &Call));
    for (const Bound &Each : Limits.Upper)
      Inside.assume(valueOf(Inside, Each, &Call) - Byte - 1);
    Value *Given =
        isa<Argument>(Base) ? Call.getArgOperand(cast<Argument>(Base)->getArgNo()) : Base;
    access(Inside, {Byte, true, Inside.termOf(Given).Base}, 1);
  }
}

void RangeProof::visit(Path &Known, Instruction &Step) {
  auto *Call = dyn_cast<CallBase>(&Step);
  if (GlobalVariable *Global = fixedGlobalIn(Step)) {
    Known.bind(&Step, Known.termOf(FixedGlobals[Global]));
  } else if (Call && Call->getCalledFunction() == &Self) {
    visitRecursion(Known, *Call);
  } else if (Matters(Step)) {
    SmallVector<MemoryOperand, 2> Operands = memoryOperandsOf(Step);
    Failed |= Call && !isa<MemIntrinsic>(Call);
    for (const MemoryOperand &Operand : Operands) {
      Term First = Known.termOf(Operand.Pointer);
      Term Size = Known.termOf(Operand.Size);
      if (isa_and_nonnull<AllocaInst>(First.Base))
        continue;
      Failed |= !Known.isTrueValue(Size, Operand.Size->getType(), false);
      Path Touching = Known;
      Touching.assume(Size.Value - 1);
      access(Touching, First, Size.Value);
    }
  }
}

/// False on a way back to the header, where the path ends.
bool RangeProof::enterLoop(Path &Known, BasicBlock *From, const Loop &Around) {
  bool Repeats = Around.contains(From);
  std::map<const Value *, Term> Arriving;
  for (PHINode &Variable : Around.getHeader()->phis()) {
    Term Next = Arriving[&Variable] = Known.termOf(Variable.getIncomingValueForBlock(From));
    if (!Next.Exact)
      Changed |= Inexact.insert(&Variable).second;
    // The stack needs no range, so a pointer must not stray from it.
    Value *Before = Repeats ? Known.termOf(&Variable).Base : nullptr;
    Failed |= isa_and_nonnull<AllocaInst>(Before) && Before != Next.Base;
    if (!Repeats)
      Known.Initial[&Variable] = Next;
  }
  auto ValueOf = [&](const Invariant &Guess, bool AsArriving) {
    Linear Sum = Guess.Constant;
    for (auto [Node, Factor, Initial] : Guess.Parts)
      Sum = Sum + (Initial                                 ? Known.Initial[Node]
                   : AsArriving && Arriving.contains(Node) ? Arriving[Node]
                                                           : Known.termOf(Node))
                          .Value *
                      Factor;
    return Sum;
  };
  Changed |= std::erase_if(Invariants[&Around], [&](const Invariant &Guess) {
               Linear Claim = ValueOf(Guess, true);
               return !Known.proves(Claim);
             }) != 0;
  if (Repeats)
    return false;
  for (PHINode &Variable : Around.getHeader()->phis()) {
    const Term &First = Arriving[&Variable];
    // A pointer that walks in whole items never stops inside one.
    std::optional<int64_t> Step = pointerStepOf(Variable, Around);
    Known.bind(&Variable, {Step ? First.Value + Known.fresh() * *Step : Known.fresh(),
                           !Inexact.contains(&Variable),
                           Variable.getType()->isPointerTy() ? First.Base : nullptr});
  }
  for (const Invariant &Guess : Invariants[&Around])
    Known.assume(ValueOf(Guess, false));
  return true;
}

void RangeProof::follow(Path Known, BasicBlock *From, BasicBlock *To) {
  // A hook only does what the code beside it does.
  if (any_of(*To, [](const Instruction &Step) { return enteredBlock(Step).has_value(); }))
    return;
  if (Loops.isLoopHeader(To)) {
    if (!enterLoop(Known, From, *Loops.getLoopFor(To)))
      return;
  } else {
    for (PHINode &Join : To->phis()) {
      Value *Incoming = Join.getIncomingValueForBlock(From);
      Known.bind(&Join, Join.getType()->isIntegerTy(1) ? Term{Known.fresh(), true, Incoming}
                                                       : Known.termOf(Incoming));
    }
  }
  walk(std::move(Known), To->getFirstNonPHI());
}

void RangeProof::walk(Path Known, Instruction *From) {
  Failed |= ++Visits > MostBlockVisits || Logic.isExhausted();
  Instruction *Step = From;
  for (; !Failed && !Step->isTerminator(); Step = Step->getNextNode()) {
    auto *Choice = dyn_cast<SelectInst>(Step);
    if (!Choice || !isCounted(Choice)) {
      visit(Known, *Step);
      continue;
    }
    for (bool Holds : {true, false}) {
      Path Chosen = Known;
      Chosen.assume(Choice->getCondition(), Holds);
      Chosen.bind(Choice, Chosen.termOf(Holds ? Choice->getTrueValue() : Choice->getFalseValue()));
      walk(std::move(Chosen), Choice->getNextNode());
    }
    return;
  }
  for (unsigned Index = 0; !Failed && Index < Step->getNumSuccessors(); ++Index) {
    Path Taken = Known;
    if (auto *Branch = dyn_cast<BranchInst>(Step); Branch && Branch->isConditional()) {
      Taken.assume(Branch->getCondition(), Index == 0);
    } else if (auto *Switch = dyn_cast<SwitchInst>(Step); Switch && Index != 0) {
      Taken.compare(CmpInst::ICMP_EQ, Switch->getCondition(),
                    (Switch->case_begin() + (Index - 1))->getCaseValue());
    }
    if (Step->getNumSuccessors() > 1 && Taken.proves(-1))
      continue;
    follow(std::move(Taken), Step->getParent(), Step->getSuccessor(Index));
  }
}

std::optional<ProvenRanges> RangeProof::run() {
  Failed = Ranges.size() > MostBases;
  for (Changed = true; Changed && !Failed;) {
    Changed = false;
    Path Start(Logic);
    for (Argument &Each : Code.args())
      if (!Unconstrained.contains(&Each))
        for (const Linear &Given : preconditionsOf(Start.termOf(&Each).Value, Each.getType()))
          Start.assume(Given);
    for (auto [Global, Load] : FixedGlobals)
      Start.termOf(Load);
    walk(Start, &Code.front().front());
  }
  if (Failed || Logic.isExhausted())
    return std::nullopt;
  ProvenRanges Result;
  for (Argument &Each : Code.args())
    if (!Unconstrained.contains(&Each) && !preconditionsOf(0, Each.getType()).empty())
      Result.Natural.push_back(Each.getArgNo());
  for (const auto &[Base, Limits] : Ranges)
    if (Used.contains(Base))
      Result.Ranges.push_back(Limits);
  return Result;
}

} // namespace

std::optional<ProvenRanges> proveRanges(Function &Code, const Function &Self,
                                        function_ref<bool(const Instruction &)> Matters) {
  return RangeProof(Code, Self, Matters).run();
}

} // namespace specc
