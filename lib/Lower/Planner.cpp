#include "Lower/Planner.h"

#include "Analysis/Facts.h"
#include "Hooks/Hooks.h"
#include "IR/Check.h"
#include "IR/Exits.h"
#include "Instrument/Audit.h"
#include "Instrument/Checks.h"
#include "Instrument/Instrument.h"
#include "Lower/Budget.h"
#include "Lower/Sequences.h"
#include "Outline/TaskBody.h"
#include "Plan/Proofs/InPlace.h"
#include "Plan/Wavefront.h"
#include "Versions/Guards.h"
#include "Versions/Loop.h"
#include "Versions/Tiled.h"
#include "Versions/Unhooked.h"
#include "Versions/Wavefront.h"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// In instructions.
constexpr double LargestRegion = 40'000;
constexpr double LargestDelegatingRegion = 4000;
/// The rest of the budget is kept for sequences and sub-masters.
constexpr double ShareOfLoops = 0.8;
constexpr double WithMastersCopies = 1.4;
constexpr size_t MostTiledNests = 6;
constexpr size_t LargestWavefront = 1500;

bool callsLibrary(Function &Root, function_ref<bool(const LibraryFunction &)> Counts) {
  return any_of(reachableFrom(Root), [&](Function *Each) {
    return any_of(instructions(*Each), [&](const Instruction &Step) {
      const LibraryFunction *Callee =
          isa<CallBase>(Step) ? libraryCalleeOf(cast<CallBase>(Step)) : nullptr;
      return Callee && Counts(*Callee);
    });
  });
}

void publish(Function &Made, Version Kind, unsigned BlockId, Plan &How) {
  Made.setName(symbolOf(Kind, BlockId));
  Made.setLinkage(GlobalValue::ExternalLinkage);
  How.Versions.insert(Kind);
}

class Lowering {
public:
  Lowering(Module &Code, Program &Whole, FunctionEditor &Tools, bool OpenWorld, double Effort)
      : Code(Code), Whole(Whole), Tools(Tools), Pointers(Code, OpenWorld), Bodies(Code, Tools),
        Prices(Tools), Marker(Tools, Whole.Sites, Whole.Verifies), Effort(Effort),
        Budget(Code, Effort), Hottest(hottestFirst(Code, Whole, Tools)) {}

  void run();

private:
  Function *nativeOf(const Block &Loop) const {
    return Code.getFunction(symbolOf(Version::Native, Loop.Id));
  }
  std::optional<std::string> choiceIn(const Block &Subject) const;
  std::optional<Refusal> plan(Block &Loop, Function &Native, Function &Task, bool Affordable);
  void planTiles(Block &Loop, Region &Subject);
  void planWavefront(Block &Loop, Function &Native, Region &Subject);
  std::optional<Refusal> planSequence(Block &Sequence, Function &Native, Function &Task);
  void planFork(Block &Sequence, Function &Native);
  void planSubmasters();
  void keepTracked(Region &Subject, Version Kind, Plan &How);
  std::set<unsigned> hooksReachedFrom(Function &Start) const;
  void finishMaster();
  void instrumentTasks();

  Module &Code;
  Program &Whole;
  FunctionEditor &Tools;
  PointsTo Pointers;
  TaskBodies Bodies;
  Costs Prices;
  TrackingMarker Marker;
  double Effort;
  CopyBudget Budget;
  std::vector<Block *> Hottest;
  size_t TiledNests = 0;
  std::set<unsigned> Abandoned;
  /// The versions that run on slaves.
  std::vector<std::pair<Function *, const Plan *>> Speculative;
  std::vector<Function *> InWavefronts;
};

void Lowering::planTiles(Block &Loop, Region &Subject) {
  if (Whole.Verifies || TiledNests >= MostTiledNests || !mayGainFromTiles(Subject, Tools))
    return;
  ++TiledNests;
  if (Function *Tiled = makeTiled(Subject, Tools, Prices))
    publish(*Tiled, Version::Tiled, Loop.Id, Loop.How);
}

void Lowering::planWavefront(Block &Loop, Function &Native, Region &Subject) {
  if (Subject.task().getInstructionCount() > LargestWavefront ||
      !mayNeedWavefront(Subject, Tools, !Loop.How.InspectedAccesses.empty()))
    return;
  Function &Iteration = makeSingleIteration(Subject, Tools, Prices);
  std::optional<WavefrontCode> Made;
  {
    Region Single(Loop, Iteration, Native, Pointers, Tools);
    Made = makeWavefront(Single, Tools, Prices);
  }
  Tools.discard(Iteration);
  if (!Made)
    return;
  auto Publish = [&](Function *Part, const std::string &Name) {
    Part->setName(symbolOfWavefront(Loop.Id, Name));
    Part->setLinkage(GlobalValue::ExternalLinkage);
    if (Part != Made->Inspector)
      InWavefronts.push_back(Part);
  };
  Publish(Made->Inspector, "inspector");
  Publish(Made->Tail, "tail");
  for (auto [Number, Each] : enumerate(Made->Strands))
    Publish(Each, "strand_" + std::to_string(Number));
  Loop.How.Wavefront = Made->Shape;
}

std::optional<Refusal> Lowering::plan(Block &Loop, Function &Native, Function &Task,
                                      bool Affordable) {
  if (Bodies.reachesMoreThan(Task, Effort * LargestRegion))
    return Refusal{Reason::OverBudget, ""};
  Region(Loop, Task, Native, Pointers, Tools).ownership().informOptimizer(Task);
  Tools.simplify(Task);

  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Task);
  if (Loops.empty() || blocksBeforePause(Task).empty()) {
    std::optional<std::string> Why = reasonForEnding(Task);
    return Why ? Refusal{Reason::MasterOnly, *Why} : Refusal{Reason::TooSmall, ""};
  }
  Loop.How.Innermost = Loops.getLoopsInPreorder().size() == 1 && reachableFrom(Task).size() == 1 &&
                       !callsLibrary(Task, std::mem_fn(&LibraryFunction::isForeign));
  requireReturn(Task);
  Tools.normalize(Task);

  Region Subject(Loop, Task, Native, Pointers, Tools);
  Loop.How.Versions.insert(Version::Native);
  LoopPlan Planned = planLoop(Subject, Tools, Prices, Marker);
  summarize(Planned, Loop.How);
  if (Planned.Hopeless && !Planned.Inspector)
    return Planned.Hopeless;
  planTiles(Loop, Subject);
  planWavefront(Loop, Native, Subject);
  // Few such loops of a large program gain, and their hooks and trials together would slow it.
  if (!Affordable && Loop.How.Doubtful && !Loop.How.Wavefront &&
      !Loop.How.Versions.contains(Version::Tiled))
    return Refusal{Reason::Unlikely, std::ranges::find(Planned.Dependences, Treatment::Speculated,
                                                       &LoopCarriedDependence::How)
                                         ->Name};

  Loop.How.Allocates =
      callsLibrary(Task, [](const LibraryFunction &Callee) { return Callee.mayUseAllocator(); });
  for (auto [Kind, Made] : deriveVersions(Subject, std::move(Planned), Tools, Prices)) {
    publish(*Made, Kind, Loop.Id, Loop.How);
    if (runsOnSlaves(Kind))
      Speculative.emplace_back(Made, &Loop.How);
    if (Kind == Version::PlainTail)
      Loop.How.TailCallsLibrary = callsLibrary(*Made, [](const LibraryFunction &) { return true; });
  }
  return std::nullopt;
}

/// The blocks whose hooks a function reaches, directly or through theirs.
std::set<unsigned> Lowering::hooksReachedFrom(Function &Start) const {
  std::set<unsigned> Found;
  for (const Function *Each : reachableFrom(Start))
    for (const Instruction &Step : instructions(*Each))
      if (std::optional<unsigned> Id = enteredBlock(Step); Id && !Abandoned.contains(*Id))
        Found.insert(*Id);
  return Found;
}

/// Whether a block inside a stage is likely to use the cores well by itself.
bool isPromising(const Block &Inner, const Stage &Around) {
  bool Proven = Inner.How.Versions.contains(Version::Inspector);
  if (!Inner.Stages.empty())
    return Proven;
  return Inner.ComparesTrips ? Proven && Around.Kind == BlockKind::Loop : !Inner.How.Doubtful;
}

void Lowering::planFork(Block &Sequence, Function &Native) {
  Function &Body = TaskBodies(Code, Tools, {Sequence.Id}).flatten(Native);
  std::vector<Function *> Reached = reachableFrom(Body);
  if (!hasOnlyMemoryEffects(Reached))
    return Tools.discard(Body);
  for (Function *Each : Reached) {
    for (Instruction *Step : instructionsOf(*Each)) {
      IRBuilder<> Builder(Step);
      const Value *Pointer = getLoadStorePointerOperand(Step);
      if (nestedBlockOf(*Step))
        Step->replaceAllUsesWith(callRuntime(Builder, "specc_fork", Step->getType(),
                                             {Builder.getInt32(Sequence.Id), Step->getOperand(0)}));
      else if (!Pointer || !isCountdown(Pointer))
        continue;
      else if (isa<LoadInst>(Step))
        Step->replaceAllUsesWith(Builder.getInt64(0));
      Step->eraseFromParent();
    }
    Tools.changed(*Each);
  }
  publish(Body, Version::InPlace, Sequence.Id, Sequence.How);
}

std::optional<Refusal> Lowering::planSequence(Block &Sequence, Function &Native, Function &Task) {
  bool Recursive = hooksReachedFrom(Native).contains(Sequence.Id);
  bool AllPromising = !Recursive;
  for (auto [Number, Each] : enumerate(Sequence.Stages)) {
    std::set<unsigned> Inside =
        hooksReachedFrom(*Code.getFunction(symbolOfStage(Sequence.Id, Number)));
    for (const Block *Inner : Whole.hooked()) {
      if (!Inside.contains(Inner->Id) || Recursive)
        continue;
      if (isPromising(*Inner, Each))
        Each.Facts.loops = SPECC_PROMISING_LOOPS;
      else if (Inner->Stages.empty())
        Each.Facts.loops = std::max(Each.Facts.loops, SPECC_DOUBTFUL_LOOPS);
    }
    AllPromising &= Each.Facts.heavy == 0 || (Each.Facts.loops == SPECC_PROMISING_LOOPS &&
                                              Each.Facts.refines == 0 && !Sequence.Guided);
  }
  // Its loops will use all cores, and do so best in their original code.
  if (AllPromising)
    return Refusal{Reason::Alone, ""};
  if (Bodies.reachesMoreThan(Task, Effort * LargestRegion) ||
      any_of(reachableFrom(Task), [](const Function *Each) { return isOpen(*Each); }))
    return Refusal{Reason::OverBudget, ""};

  Sequence.How.Versions.insert(Version::Native);
  if (Sequence.How.Versions.contains(Version::Inspector))
    planFork(Sequence, Native);
  Region Subject(Sequence, Task, Native, Pointers, Tools);
  keepTracked(Subject, Version::Tracked, Sequence.How);
  return std::nullopt;
}

void Lowering::keepTracked(Region &Subject, Version Kind, Plan &How) {
  DenseMap<Function *, Function *> Callees = Marker.mark(Subject);
  Function &Made = Tools.copy(Subject.task(), "specc.tracked");
  publish(Made, Kind, Subject.loop().Id, How);
  redirectCalls(Made, Callees);
  if (Kind == Version::Delegating)
    for (Function *Each : reachableFrom(Made))
      if (any_of(reachableFrom(*Each),
                 [](Function *Reached) { return any_of(instructions(*Reached), nestedBlockOf); }))
        Each->addFnAttr(DelegatesMark);
  Speculative.emplace_back(&Made, &How);
}

/// A sub-master's children have no forecasts or tails, so only the hooks of blocks
/// that can do without them are kept.
void Lowering::planSubmasters() {
  std::set<unsigned> Nested;
  for (const Block *Each : Whole.hooked())
    if (!Each->Stages.empty() || (!Each->How.Innermost && !Each->How.Ordered))
      Nested.insert(Each->Id);
  TaskBodies Nesting(Code, Tools, Nested);
  for (Block *Each : Hottest) {
    if (Each->Refused)
      continue;
    Function &Native = *nativeOf(*Each);
    if (!Each->How.Versions.contains(Version::Tracked) || !Budget.allows() ||
        set_intersection(hooksReachedFrom(Native), Nested).empty())
      continue;
    Function &Task = Nesting.flatten(Native);
    if (!Nesting.reachesMoreThan(Task, LargestDelegatingRegion)) {
      Region Subject(*Each, Task, Native, Pointers, Tools, true);
      keepTracked(Subject, Version::Delegating, Each->How);
    }
    Tools.discard(Task);
  }
}

void Lowering::finishMaster() {
  for (const Block *Each : Whole.hooked()) {
    removePauses(*nativeOf(*Each));
    Tools.changed(*nativeOf(*Each));
  }
  for (const Block *Each : Hottest) {
    if (!Each->Refused)
      continue;
    std::vector<std::string> Names{symbolOf(Version::Native, Each->Id),
                                   symbolOf(Version::Inspector, Each->Id)};
    for (unsigned Stage : seq<unsigned>(Each->Stages.size()))
      Names.push_back(symbolOfStage(Each->Id, Stage));
    for (const std::string &Name : Names)
      if (Function *Unused = Code.getFunction(Name))
        Unused->setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function &Each : Code)
    if (!Each.isDeclaration() && !(Each.hasLocalLinkage() && Each.use_empty()) &&
        removeHooks(Each, [&](unsigned Id) { return Abandoned.contains(Id); }))
      Tools.simplify(Each);

  UnhookedCopies Unhooked(Tools);
  std::vector<Function *> Shares;
  for (Block *Each : Hottest) {
    if (Each->Refused || !Each->Stages.empty())
      continue;
    Function &Native = *nativeOf(*Each);
    Function *Copy =
        !Each->ComparesTrips && Budget.allows(WithMastersCopies) ? Unhooked.of(Native) : nullptr;
    if (Copy)
      publish(*Copy, Version::Unhooked, Each->Id, Each->How);
    Each->How.HoldsHooks = reachesHook(Native);
    if (Each->How.Versions.contains(Version::Tracked))
      Shares.push_back(Copy ? Copy : &Native);
  }
  guardObstacles(Shares, Bodies, Tools);
  removeMarker(Code, "sequential");
}

std::optional<std::string> Lowering::choiceIn(const Block &Subject) const {
  for (const Function *Task : tasksOf(Code, Subject))
    if (Task->hasFnAttribute(MasterOnlyMark))
      return Task->getFnAttribute(MasterOnlyMark).getValueAsString().str();
  return std::nullopt;
}

void Lowering::instrumentTasks() {
  DenseSet<Function *> Optimized;
  std::vector<Function *> Tracked;
  for (auto [Root, How] : Speculative) {
    Tracked.push_back(Root);
    if (!How->Unoptimized)
      set_union(Optimized, reachableFrom(*Root));
  }
  append_range(Tracked, Marker.callees());
  for (unsigned NextPermit = 0; Function * Each : Tracked) {
    if (Whole.Verifies)
      auditUntracked(*Each);
    instrument(*Each, Tools, NextPermit);
    if (!Optimized.contains(Each))
      skipOptimization(*Each);
  }
}

void Lowering::run() {
  noteFacts(Code, Pointers);
  for (Block *Each : Hottest) {
    Function *Native = nativeOf(*Each);
    if (!Native || hooksOf(Code, Each->Id).empty()) {
      Each->Refused = {Each->Unhooked.value_or(Reason::Unreachable), ""};
    } else if (std::optional<std::string> Choice = choiceIn(*Each)) {
      Each->Refused = {Reason::OptimizerDecides, *Choice};
    } else if (!Each->Stages.empty() && !Budget.allows()) {
      Each->Refused = {Reason::OverBudget, ""};
    } else {
      bool Affordable = !Each->Stages.empty() || Budget.allows(ShareOfLoops);
      Function &Task =
          Bodies.flatten(*Native, Affordable ? Inliner::LargestInlined : Inliner::LargestHelper);
      Each->Refused = Each->Stages.empty() ? plan(*Each, *Native, Task, Affordable)
                                           : planSequence(*Each, *Native, Task);
      if (Each->Refused && Affordable)
        Budget.noteDiscarded(Task);
      Tools.discard(Task);
      if (!Affordable)
        Budget.exemptNewCode();
      Each->How.Unoptimized = !Affordable && Each->How.Versions.contains(Version::Tracked);
    }
    if (Each->Refused)
      Abandoned.insert(Each->Id);
    if (Whole.ChecksEachStep)
      requireValid(Code, "planning " + Each->Begin.text());
  }
  // A sub-master merges its children's results, and no audit could follow that.
  if (!Whole.Verifies)
    planSubmasters();
  markStagedBlocks(Whole);
  finishMaster();
  for (const Block *Each : Whole.hooked())
    if (Whole.Verifies && Each->How.Versions.contains(Version::InPlace))
      auditInPlace(*Code.getFunction(symbolOf(Version::InPlace, Each->Id)), Tools, Marker);
  for (Function *Each : InWavefronts)
    if (Whole.Verifies)
      auditInPlace(*Each, Tools, Marker);
  instrumentTasks();
}

} // namespace

void lowerBlocks(Module &Code, Program &Whole, FunctionEditor &Tools, bool OpenWorld,
                 double Effort) {
  Lowering(Code, Whole, Tools, OpenWorld, Effort).run();
}

} // namespace specc
