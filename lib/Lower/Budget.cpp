#include "Lower/Budget.h"

#include "Analysis/PointsTo.h"
#include "Hooks/Hooks.h"
#include "IR/Cost.h"
#include "Outline/Calls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include <cmath>

using namespace llvm;

namespace specc {
namespace {

/// So few are all planned, for the sake of the remarks.
constexpr size_t FewLoops = 20;
/// In instructions: all copies together may be this large, beyond a multiple of the program's own
/// size.
constexpr double CopyAllowance = 9000;
constexpr double CopiesPerInstruction = 0.6;

DenseSet<unsigned> reachableBlocks(Module &Code, bool OpenWorld) {
  SetVector<const Function *> Reached;
  for (const Function &Each : Code)
    if (Each.hasAddressTaken() || Each.getName().split('.').first == "main" ||
        ((OpenWorld || !Code.getModuleInlineAsm().empty()) &&
         !Each.getName().starts_with("specc_")))
      Reached.insert(&Each);
  DenseSet<unsigned> Blocks;
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const Instruction &Step : instructions(*Reached[Next])) {
      if (std::optional<unsigned> Id = enteredBlock(Step))
        Blocks.insert(*Id);
      else if (const auto *Call = dyn_cast<CallBase>(&Step); Call && Call->getCalledFunction())
        Reached.insert(Call->getCalledFunction());
    }
  return Blocks;
}

} // namespace

std::vector<Block *> hottestFirst(Module &Code, Program &Whole, FunctionEditor &Tools) {
  CallFacts Facts(Code, Tools);
  Costs Prices(Tools);
  std::vector<Block *> Hooked = Whole.hooked();
  DenseMap<const Block *, double> Heat;
  for (const Block *Each : Hooked)
    if (Function *Native = Code.getFunction(symbolOf(Version::Native, Each->Id)))
      Heat[Each] = Prices.ofCall(*Native) * std::pow(Costs::UsualTrips, Facts.depthOf(*Native));
  std::ranges::stable_sort(Hooked, std::greater(), [&](const Block *Each) {
    return std::pair(Each->Stages.empty(), Heat.lookup(Each));
  });
  return Hooked;
}

void abandonUnreachedLoops(Module &Code, Program &Whole, FunctionEditor &Tools, bool OpenWorld) {
  if (Whole.hooked().size() <= FewLoops)
    return;
  DenseSet<unsigned> Reached = reachableBlocks(Code, OpenWorld);
  DenseSet<unsigned> Abandoned;
  for (Block *Each : Whole.hooked()) {
    if (Reached.contains(Each->Id))
      continue;
    Each->Refused = {Each->Unhooked.value_or(Reason::Unreachable), ""};
    Abandoned.insert(Each->Id);
    if (Function *Native = Code.getFunction(symbolOf(Version::Native, Each->Id)))
      Tools.discard(*Native);
  }
  for (Function &Each : Code)
    if (removeHooks(Each, [&](unsigned Id) { return Abandoned.contains(Id); }))
      Tools.changed(Each);
}

CopyBudget::CopyBudget(const Module &Code, double Effort)
    : LastCounted(&Code.getFunctionList().back()) {
  double Size = 0;
  for (const Function &Each : Code)
    Size += Each.getName().starts_with("specc_") ? 0 : Each.getInstructionCount();
  Total = Effort * (CopyAllowance + CopiesPerInstruction * Size);
}

bool CopyBudget::allows(double Share) {
  // New functions go to the module's end.
  while (const Function *Next =
             LastCounted->getParent()->getFunctionList().getNextNode(*LastCounted)) {
    Spent += Next->getInstructionCount();
    LastCounted = Next;
  }
  return Spent <= Share * Total;
}

void CopyBudget::exemptNewCode() {
  LastCounted = &LastCounted->getParent()->getFunctionList().back();
}

void skipOptimization(Function &Code) {
  for (Attribute::AttrKind Kind :
       {Attribute::AlwaysInline, Attribute::OptimizeForSize, Attribute::MinSize})
    Code.removeFnAttr(Kind);
  Code.addFnAttr(Attribute::NoInline);
  Code.addFnAttr(Attribute::OptimizeNone);
}

} // namespace specc
