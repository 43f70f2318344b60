#include "Lower/Lower.h"

#include "Lower/Bare.h"
#include "Lower/Exits.h"
#include "Lower/Forecast.h"
#include "Lower/Hooks.h"
#include "Lower/InPlace.h"
#include "Lower/Instrument.h"
#include "Lower/Tail.h"
#include "Lower/Tracking.h"

#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

using namespace llvm;

namespace specc {
namespace {

/// In instructions: for one loop, and for all copies beyond a multiple of the
/// program's own size.
constexpr size_t LargestRegion = 40'000;
constexpr size_t CopyAllowance = 40'000;
constexpr size_t CopiesPerInstruction = 3;
/// In cycles. Shorter iterations cannot hide a wrong guess or the tracking.
constexpr double ShortIteration = 40;

size_t sizeOf(ArrayRef<Function *> Functions) {
  size_t Size = 0;
  for (const Function *Code : Functions)
    Size += Code->getInstructionCount();
  return Size;
}

std::vector<CarriedValue> describe(ArrayRef<Tie> Ties) {
  std::vector<CarriedValue> Values;
  for (const Tie &Each : Ties) {
    auto Known = std::ranges::find(Values, Each.Name, &CarriedValue::Name);
    if (Known == Values.end())
      Values.push_back({Each.Name, Each.How});
    else
      Known->How = std::max(Known->How, Each.How);
  }
  return Values;
}

void publish(Function &Made, Version Kind, unsigned BlockId, Plan &How) {
  Made.setName(symbolOf(Kind, BlockId));
  Made.setLinkage(GlobalValue::ExternalLinkage);
  How.Versions.insert(Kind);
}

class Lowering {
public:
  Lowering(Module &Code, Program &Whole, Workshop &Tools, bool OpenWorld)
      : Code(Code), Whole(Whole), Tools(Tools), Pointers(Code, OpenWorld), Bare(Code, Tools),
        Prices(Tools), Marker(Tools, Whole.Sites),
        Budget(CopyAllowance + CopiesPerInstruction * Code.getInstructionCount()) {}

  void run();

private:
  Function *nativeOf(const Block &Loop) const {
    return Code.getFunction(symbolOf(Version::Native, Loop.Id));
  }
  std::optional<Refusal> plan(Block &Loop, Function &Native, Function &Task);
  void planInPlace(Region &Subject, Plan &How);
  std::optional<Refusal> planSpeculation(Region &Subject, Plan &How);
  void finishMaster(const std::set<unsigned> &Abandoned);

  Module &Code;
  Program &Whole;
  Workshop &Tools;
  PointsTo Pointers;
  BareCopies Bare;
  Costs Prices;
  TrackingMarker Marker;
  size_t Budget;
  /// The versions that run on slaves.
  std::vector<Function *> Speculative;
};

void Lowering::planInPlace(Region &Subject, Plan &How) {
  Draft Inspector(Subject, Tools, Prices);
  Inspector.assumeNoExit();
  How.Carried = findCarriedVariables(Inspector);
  std::optional<std::string> Accesses = cutToInspector(Inspector, How.Carried, Prices);
  if (!Accesses)
    return;
  How.InspectedAccesses = *Accesses;
  publish(Inspector.release(), Version::Inspector, Subject.loop().Id, How);
  Draft Body(Subject, Tools, Prices);
  Body.assumeNoExit();
  cutToInPlace(Body);
  publish(Body.release(), Version::InPlace, Subject.loop().Id, How);
}

std::optional<Refusal> Lowering::planSpeculation(Region &Subject, Plan &How) {
  std::vector<Tie> Ties = findTies(Subject, Tools, How.Carried);
  DenseMap<Function *, Function *> Callees = Marker.mark(Subject);
  Draft Tracked(Subject, Tools, Prices);
  Draft Forecast(Subject, Tools, Prices);
  Forecast.assumeNoExit();
  bool HasForecast = cutToForecast(Forecast, Ties);
  Draft Head(Subject, Tools, Prices);
  Function *Tail = splitOffTail(Head, Ties);
  How.Values = describe(Ties);

  auto Keep = [&](Function &Made, Version Kind) {
    publish(Made, Kind, Subject.loop().Id, How);
    redirectCalls(Made, Callees);
    Speculative.push_back(&Made);
  };
  auto Stubborn = find_if(
      Ties, [](const Tie &Each) { return Each.Scalar && Each.How == Treatment::Speculated; });
  if (Stubborn != Ties.end() && Tracked.cost() < ShortIteration * Costs::UsualTrips) {
    if (Tail)
      Tools.discard(*Tail);
    return Refusal{Reason::Dependent, Stubborn->Name};
  }
  Keep(Tracked.release(), Version::Tracked);
  if (HasForecast)
    Keep(Forecast.release(), Version::Forecast);
  if (Tail) {
    Keep(Head.release(), Version::Head);
    Keep(*Tail, Version::Tail);
  }
  return std::nullopt;
}

std::optional<Refusal> Lowering::plan(Block &Loop, Function &Native, Function &Task) {
  if (sizeOf(reachableFrom(Task)) > LargestRegion)
    return Refusal{Reason::OverBudget, ""};
  Region(Loop, Task, Native, Pointers).informOptimizer();
  Tools.simplify(Task);

  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Task);
  if (Loops.empty() || blocksBeforePause(Task).empty()) {
    std::optional<std::string> Why = reasonForEnding(Task);
    return Why ? Refusal{Reason::MasterOnly, *Why} : Refusal{Reason::TooSmall, ""};
  }
  Loop.How.Innermost = Loops.getLoopsInPreorder().size() == 1 && reachableFrom(Task).size() == 1;
  requireReturn(Task);
  Tools.normalize(Task);

  Region Subject(Loop, Task, Native, Pointers);
  Loop.How.Versions.insert(Version::Native);
  planInPlace(Subject, Loop.How);
  std::optional<Refusal> Refused = planSpeculation(Subject, Loop.How);
  if (!Refused || !Loop.How.Versions.contains(Version::InPlace))
    return Refused;
  for (CarriedValue &Value : Loop.How.Values)
    if (Value.How != Treatment::Stepped)
      Value.How = Treatment::Folded;
  return std::nullopt;
}

void Lowering::finishMaster(const std::set<unsigned> &Abandoned) {
  for (const Block &Loop : Whole.Blocks)
    if (Function *Native = nativeOf(Loop); Native && !Loop.Refused) {
      removePauses(*Native);
      Tools.changed(*Native);
    }
  for (unsigned Id : Abandoned)
    if (Function *Native = Code.getFunction(symbolOf(Version::Native, Id)))
      Tools.discard(*Native);
  for (Function &Each : Code)
    if (!Each.isDeclaration() &&
        removeHooks(Each, [&](unsigned Id) { return Abandoned.contains(Id); }))
      Tools.simplify(Each);
}

void Lowering::run() {
  std::set<unsigned> Abandoned;
  size_t Spent = 0;
  for (Block &Loop : Whole.Blocks) {
    if (Loop.Refused)
      continue;
    Function *Native = nativeOf(Loop);
    if (!Native || hooksOf(Code, Loop.Id).empty()) {
      Loop.Refused = {Reason::Unreachable, ""};
    } else if (Spent + Marker.copiedInstructions() > Budget) {
      Loop.Refused = {Reason::OverBudget, ""};
    } else {
      Function &Task = Bare.flatten(*Native);
      Loop.Refused = plan(Loop, *Native, Task);
      Spent += Task.getInstructionCount();
      Tools.discard(Task);
    }
    if (Loop.Refused)
      Abandoned.insert(Loop.Id);
  }
  finishMaster(Abandoned);
  for (Function *Each : Speculative)
    instrument(*Each, Tools);
  for (Function *Each : Marker.callees())
    instrument(*Each, Tools);
}

/// A pass that is a function.
struct Step : PassInfoMixin<Step> {
  std::function<void(Module &, FunctionAnalysisManager &)> Body;

  explicit Step(decltype(Body) Body) : Body(std::move(Body)) {}
  PreservedAnalyses run(Module &Code, ModuleAnalysisManager &Analyses) const {
    Body(Code, Analyses.getResult<FunctionAnalysisManagerModuleProxy>(Code).getManager());
    PreservedAnalyses Nothing;
    Nothing.abandon<GlobalsAA>();
    return Nothing;
  }
  static bool isRequired() { return true; }
};

} // namespace

void addLoweringPasses(PassBuilder &Builder, Program &Whole, bool OpenWorld) {
  Builder.registerPipelineEarlySimplificationEPCallback(
      [&Whole](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(Step([&Whole](Module &Code, FunctionAnalysisManager &) {
          unhookRecursion(Code);
          discountHooks(Code, Whole);
          passConstantInputs(Code, Whole);
        }));
      });
  Builder.registerOptimizerEarlyEPCallback(
      [&Builder, &Whole, OpenWorld](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(Step([&, OpenWorld](Module &Code, FunctionAnalysisManager &Analyses) {
          Workshop Tools(Builder, Analyses);
          for (Function *Native : passConstantInputs(Code, Whole))
            Tools.simplify(*Native);
          Lowering(Code, Whole, Tools, OpenWorld).run();
          if (verifyModule(Code, &errs()))
            std::abort(); // The driver then builds the program sequentially.
        }));
        Passes.addPass(GlobalDCEPass());
        Passes.addPass(RequireAnalysisPass<GlobalsAA, Module>());
      });
}

} // namespace specc
