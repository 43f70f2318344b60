#include "Outline/Stages.h"

#include "Analysis/Footprint.h"

#include "Outline/TaskBody.h"
#include <llvm/ADT/BreadthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

constexpr size_t MostStages = 24;
constexpr size_t MostCuts = 64;
constexpr size_t MostBlocks = 1500;
constexpr size_t MostHeavy = 200;

/// Up to the blocks at which it `Stops`, which go to `Ends`.
SetVector<BasicBlock *> blocksFrom(BasicBlock *Start, function_ref<bool(const BasicBlock *)> Stops,
                                   SetVector<BasicBlock *> &Ends) {
  SetVector<BasicBlock *> Found;
  Found.insert(Start);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (BasicBlock *To : successors(Found[Next]))
      (Stops(To) ? Ends : Found).insert(To);
  return Found;
}

/// It can go with whichever stage follows it.
bool isQuiet(const Instruction &Step) {
  const Value *Pointer = getLoadStorePointerOperand(&Step);
  return !isa<CallBase, PHINode, AllocaInst>(Step) && !Step.isTerminator() &&
         (!Step.mayHaveSideEffects() || (Pointer && isCountdown(Pointer)));
}

/// Where the work that only prepares for the instruction begins. What is used
/// anywhere but there and `Inside` stays out, or later stages would need this one.
Instruction *leadInOf(Instruction &Step, function_ref<bool(const BasicBlock *)> Inside) {
  Instruction *First = &Step;
  for (Instruction *Earlier = nullptr; (Earlier = First->getPrevNode()); First = Earlier) {
    const auto *Marker = dyn_cast<IntrinsicInst>(Earlier);
    if (Marker ? Marker->getIntrinsicID() != Intrinsic::lifetime_start : !isQuiet(*Earlier))
      break;
    if (any_of(Earlier->users(), [&](const User *Taker) {
          const auto *Use = cast<Instruction>(Taker);
          return Use->getParent() == Step.getParent() ? Step.comesBefore(Use)
                                                      : !Inside(Use->getParent());
        }))
      break;
  }
  return First;
}

/// In `n + f(a) + f(b)`, the first sum would tie the second call to the first.
void sinkUnrelatedWork(CallBase &Call) {
  constexpr unsigned Farthest = 32;
  Instruction *Step = Call.getPrevNode();
  for (unsigned Left = Farthest; Left != 0 && Step && isQuiet(*Step); --Left) {
    Instruction *Earlier = Step->getPrevNode();
    if (!Step->mayReadOrWriteMemory() && none_of(Step->users(), [&](const User *Taker) {
          const auto *Use = cast<Instruction>(Taker);
          return Use->getParent() == Call.getParent() && !Call.comesBefore(Use);
        }))
      Step->moveAfter(&Call);
    Step = Earlier;
  }
}

/// The optimizer shares an index or an address between stages, which would make
/// the later ones need the first. So what can be computed before them all is.
void hoistSharedWork(const Sequence &Found, const DominatorTree &Dominators) {
  BasicBlock *Start = Found.Cuts.front().Start;
  BasicBlock *Before = Start->getSinglePredecessor();
  for (unsigned Stage = 0; Before && Stage < Found.StageCount; ++Stage)
    for (BasicBlock *Part : Found.blocksOf(Stage))
      for (Instruction &Step : make_early_inc_range(*Part))
        if (isa<CastInst, BinaryOperator, GetElementPtrInst>(Step) &&
            Step.isUsedOutsideOfBlock(Part) && !Step.getType()->isFPOrFPVectorTy() &&
            isSafeToSpeculativelyExecute(&Step) && Dominators.dominates(Start, Part) &&
            all_of(Step.operands(), [&](const Value *Operand) {
              return !Operand->getType()->isFPOrFPVectorTy() &&
                     Dominators.dominates(Operand, Before->getTerminator());
            }))
          Step.moveBefore(Before->getTerminator());
}

/// The cuts of one loop's body, or of what lies outside all loops.
class Level {
public:
  Level(Function &Code, Loop *Around, const CallFacts &Facts, LoopInfo &Loops, const Function *Self)
      : Code(Code), Around(Around), Facts(Facts), Loops(Loops), Self(Self) {}

  void addSequences(std::vector<Sequence> &Found, ArrayRef<Loop *> HeavyLoops);

private:
  bool owns(const BasicBlock *Part) const { return Loops.getLoopFor(Part) == Around; }
  bool isBarrier(const Instruction &Step) const;
  bool isHeavy(const Instruction &Step) const {
    return Self ? definedCalleeOf(Step) == Self : Facts.isHeavy(Step);
  }
  Cut &cutAt(Instruction *Step);
  void findHookTests(ArrayRef<Instruction *> Own);
  void cutInstruction(Instruction &Step);
  void cutLoop(Loop &Inner, bool Heavy);
  void cutWaysOut();
  std::optional<Sequence> growFrom(BasicBlock *Start);

  Function &Code;
  Loop *Around;
  const CallFacts &Facts;
  LoopInfo &Loops;
  const Function *Self;
  std::map<const BasicBlock *, Cut> Cuts;
  DenseMap<const Loop *, Instruction *> HookTests;
  /// What a pragma has made one block is not cut further.
  DenseSet<const Instruction *> InTask;
};

bool Level::isBarrier(const Instruction &Step) const {
  const auto *Local = dyn_cast<AllocaInst>(&Step);
  const auto *Builtin = dyn_cast<IntrinsicInst>(&Step);
  return Facts.isOpen(Step) || Facts.isDoomed(Step) || isa<ReturnInst, VAArgInst>(Step) ||
         isCallTo(Step, "specc_pause") || (Local && !Local->isStaticAlloca()) ||
         (Builtin &&
          is_contained({Intrinsic::stacksave, Intrinsic::stackrestore, Intrinsic::vastart},
                       Builtin->getIntrinsicID()));
}

Cut &Level::cutAt(Instruction *Step) {
  BasicBlock *Part = Step->getParent();
  if (Step != &Part->front() || !Cuts.contains(Part))
    Part = SplitBlock(Part, Step, static_cast<DominatorTree *>(nullptr), &Loops);
  Cuts[Part].Start = Part;
  return Cuts[Part];
}

/// A loop's stage must hold its hook, which is the last before its header.
void Level::findHookTests(ArrayRef<Instruction *> Own) {
  DominatorTree Dominators(Code);
  for (Instruction *Step : Own) {
    if (!isa<LoadInst>(Step) || !isCountdown(Step->getOperand(0)))
      continue;
    for (const DomTreeNode *Below : breadth_first(Dominators.getNode(Step->getParent())))
      if (Loops.isLoopHeader(Below->getBlock()) && Below->getBlock() != Step->getParent()) {
        HookTests[Loops.getLoopFor(Below->getBlock())] = Step;
        break;
      }
  }
}

void Level::cutInstruction(Instruction &Step) {
  if (isBarrier(Step)) {
    cutAt(&Step).Barrier = true;
  } else if (isCallTo(Step, "specc_mark_task")) {
    Cut &Made = cutAt(&Step);
    Made = {Made.Start, BlockKind::Function, nullptr, cast<CallBase>(&Step), Step.getDebugLoc(),
            true};
  } else if (isCallTo(Step, "specc_mark_guess")) {
    cutAt(&Step).Guess = true;
  } else if (isCallTo(Step, "specc_mark_end") || isCallTo(Step, "specc_mark_cut")) {
    cutAt(Step.getNextNode());
  } else if (isHeavy(Step) && !InTask.contains(&Step)) {
    sinkUnrelatedWork(cast<CallBase>(Step));
    Cut &Made = cutAt(leadInOf(Step, [](const BasicBlock *) { return false; }));
    Made = {Made.Start, BlockKind::Function, cast<CallBase>(&Step),
            nullptr,    Step.getDebugLoc(),  true};
    cutAt(Step.getNextNode());
  }
}

void Level::cutLoop(Loop &Inner, bool Heavy) {
  Instruction *Test = HookTests.lookup(&Inner);
  BasicBlock *Before = Test ? Test->getParent() : Inner.getLoopPreheader();
  bool Barrier = Facts.isDoomed(Inner) || any_of(Inner.blocks(), [&](const BasicBlock *Part) {
                   return any_of(*Part, [&](const Instruction &Step) { return isBarrier(Step); });
                 });
  if (!Barrier && (!Heavy || InTask.contains(Before->getTerminator())))
    return;
  Cut &Made = cutAt(leadInOf(*Before->getTerminator(), [&](const BasicBlock *Part) {
    return Inner.contains(Part) || is_contained(successors(Before), Part);
  }));
  Made = {Made.Start, BlockKind::Loop, nullptr, nullptr, Inner.getStartLoc(), true, false, Barrier};

  SmallVector<BasicBlock *> Exits;
  Inner.getUniqueExitBlocks(Exits);
  for (BasicBlock *After : Exits) {
    // Past the place where the hook's way and the loop's come together.
    while (owns(After) && !Cuts.contains(After) && After->getSingleSuccessor() &&
           owns(After->getSingleSuccessor()) &&
           (!Around || After->getSingleSuccessor() != Around->getHeader()) &&
           all_of(*After, [](const Instruction &Step) {
             return isa<PHINode, BranchInst>(Step) || Step.isLifetimeStartOrEnd();
           }))
      After = After->getSingleSuccessor();
    if (owns(After))
      cutAt(After->getFirstNonPHI());
  }
}

void Level::cutWaysOut() {
  SmallVector<Loop::Edge> Edges;
  Around->getExitEdges(Edges);
  Edges.emplace_back(Around->getLoopLatch(), Around->getHeader());
  for (auto [From, To] : Edges)
    while (is_contained(successors(From), To) && !endsProgram(*To)) {
      // A block of its own, with no join in it.
      BasicBlock *Way = BasicBlock::Create(Code.getContext(), "", &Code, To);
      BranchInst::Create(To, Way);
      Instruction *Branch = From->getTerminator();
      Branch->setSuccessor(find(successors(From), To).getSuccessorIndex(), Way);
      for (PHINode &Join : To->phis())
        Join.setIncomingBlock(Join.getBasicBlockIndex(From), Way);
      if (Loop *Owner = Loops.getLoopFor(To))
        Owner->addBasicBlockToLoop(Way, Loops);
      Cuts[Way] = {.Start = Way, .Barrier = true};
    }
}

std::optional<Sequence> Level::growFrom(BasicBlock *Start) {
  SetVector<BasicBlock *> Reached;
  std::map<const BasicBlock *, SetVector<BasicBlock *>> Next;
  Reached.insert(Start);
  for (size_t Index = 0; Index < Reached.size() && Next.size() < MostStages; ++Index)
    if (BasicBlock *From = Reached[Index]; !Cuts[From].Barrier) {
      blocksFrom(From, [&](const BasicBlock *Part) { return Cuts.contains(Part); }, Next[From]);
      Reached.insert(Next[From].begin(), Next[From].end());
    }

  // What leads to nothing heavy is left to the original code.
  DenseSet<const BasicBlock *> Stages;
  for (size_t Before = 1; std::exchange(Before, Stages.size()) != Stages.size();)
    for (const auto &[From, Ends] : Next)
      if (Cuts[From].Heavy || any_of(Ends, [&](BasicBlock *To) { return Stages.contains(To); }))
        Stages.insert(From);
  if (count_if(Stages, [&](const BasicBlock *Each) { return Cuts[Each].Heavy; }) < 2)
    return std::nullopt;

  Sequence Made{{Cuts[Start]}};
  SetVector<BasicBlock *> Exits;
  for (BasicBlock &Part : Code) {
    if (!Stages.contains(&Part))
      continue;
    if (&Part != Start)
      Made.Cuts.push_back(Cuts[&Part]);
    Cuts[&Part].Barrier = true;
    for (BasicBlock *To : Next[&Part])
      if (!Stages.contains(To))
        Exits.insert(To);
  }
  Made.StageCount = Made.Cuts.size();
  for (BasicBlock *Exit : Exits)
    Made.Cuts.push_back({Exit});
  return Made.Cuts.size() <= MostCuts ? std::optional(Made) : std::nullopt;
}

void Level::addSequences(std::vector<Sequence> &Found, ArrayRef<Loop *> HeavyLoops) {
  std::vector<Loop *> Inner = Around ? Around->getSubLoops() : Loops.getTopLevelLoops();
  size_t Heavy = count_if(Inner, [&](Loop *Each) { return is_contained(HeavyLoops, Each); });
  std::vector<Instruction *> Own;
  // For each pragma that is open: whether it holds at this level.
  std::vector<bool> Open;
  for (Instruction &Step : instructions(Code)) {
    bool IsTask = isCallTo(Step, "specc_mark_task");
    if (IsTask || isCallTo(Step, "specc_mark_sequential"))
      Open.push_back(!IsTask || owns(Step.getParent()));
    else if (isCallTo(Step, "specc_mark_end") && !Open.empty())
      Open.pop_back();
    if (!owns(Step.getParent()))
      continue;
    Own.push_back(&Step);
    Heavy += isHeavy(Step) || IsTask ? 1 : 0;
    if (is_contained(Open, true))
      InTask.insert(&Step);
  }
  if (Heavy < 2 || Heavy > MostHeavy || (Around && !Around->getLoopLatch()) ||
      !all_of(Inner, [](const Loop *Each) { return Each->getLoopPreheader(); }))
    return;

  findHookTests(Own);
  for (Instruction *Step : Own)
    if (!endsProgram(*Step->getParent()) || isHeavy(*Step))
      cutInstruction(*Step);
  for (Loop *Each : Inner)
    cutLoop(*Each, is_contained(HeavyLoops, Each));
  if (Around)
    cutWaysOut();

  for (BasicBlock *Part : to_vector(ReversePostOrderTraversal<Function *>(&Code)))
    if (auto Start = Cuts.find(Part);
        Start != Cuts.end() && Start->second.Heavy && !Start->second.Barrier)
      if (std::optional<Sequence> Grown = growFrom(Part))
        Found.push_back(std::move(*Grown));
}

} // namespace

std::optional<unsigned> Sequence::numberOf(const BasicBlock *Start) const {
  auto Found = std::ranges::find(Cuts, Start, &Cut::Start);
  return Found == Cuts.end() ? std::nullopt : std::optional<unsigned>(Found - Cuts.begin());
}

std::vector<BasicBlock *> Sequence::blocksOf(unsigned Stage) const {
  SetVector<BasicBlock *> Ends;
  auto IsCut = [&](const BasicBlock *Part) { return numberOf(Part).has_value(); };
  SetVector<BasicBlock *> Found = blocksFrom(Cuts[Stage].Start, IsCut, Ends);
  return {Found.begin(), Found.end()};
}

uint64_t Sequence::successorsOf(unsigned Stage) const {
  uint64_t Mask = 0;
  for (BasicBlock *Part : blocksOf(Stage))
    for (const BasicBlock *To : successors(Part))
      if (std::optional<unsigned> Number = numberOf(To))
        Mask |= uint64_t(1) << *Number;
  return Mask;
}

std::vector<Sequence> findSequences(Function &Code, const Function *Self, const CallFacts &Facts,
                                    FunctionEditor &Tools) {
  std::vector<Sequence> Found;
  if (Code.size() > MostBlocks || Code.hasOptNone() || Code.callsFunctionThatReturnsTwice() ||
      any_of(Code, [](const BasicBlock &Part) {
        return Part.hasAddressTaken() || Part.isEHPad() || isa<CallBrInst>(Part.getTerminator());
      }))
    return Found;
  Tools.normalize(Code);
  LoopInfo &Loops = Tools.get<LoopAnalysis>(Code);
  ReversePostOrderTraversal<const Function *> Order(&Code);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    return Found;

  // A bare loop is worth a hook only where it is seldom entered.
  SmallVector<Loop *> Nest = Loops.getLoopsInPreorder();
  SmallVector<Loop *> HeavyLoops = Nest;
  erase_if(HeavyLoops, [&](const Loop *Each) {
    return Self || !Facts.isHeavy(*Each) || Facts.depthOf(Code) + Each->getLoopDepth() > 2;
  });
  Nest.insert(Nest.begin(), nullptr);
  for (Loop *Around : reverse(Nest))
    if (Facts.depthOf(Code) + (Around ? Around->getLoopDepth() : 0) < CallFacts::Deep)
      Level(Code, Around, Facts, Loops, Self).addSequences(Found, HeavyLoops);
  Tools.changed(Code);
  for (const Sequence &Each : Found)
    hoistSharedWork(Each, Tools.get<DominatorTreeAnalysis>(Code));
  return Found;
}

} // namespace specc
