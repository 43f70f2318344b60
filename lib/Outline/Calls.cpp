#include "Outline/Calls.h"

#include "Analysis/Footprint.h"
#include "Graph/Program.h"
#include "Outline/TaskBody.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// In iterations. Nothing if the count is not a constant.
std::optional<double> fixedWorkOf(const Loop &Around, ScalarEvolution &Evolution) {
  double Each = 1;
  for (const Loop *Inner : Around) {
    std::optional<double> Work = fixedWorkOf(*Inner, Evolution);
    if (!Work)
      return std::nullopt;
    Each += *Work;
  }
  unsigned Trips = Evolution.getSmallConstantMaxTripCount(&Around);
  return Trips == 0 ? std::nullopt : std::optional(Each * Trips);
}

} // namespace

CallFacts::CallFacts(Module &Code, FunctionEditor &Tools, const Rehearsal *Unhooked)
    : Tools(Tools), Unhooked(Unhooked) {
  CallGraph Graph(Code);
  // Callees come first.
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group) {
    std::vector<Function *> Members;
    for (const CallGraphNode *Node : *Group)
      if (Node->getFunction() && !Node->getFunction()->isDeclaration())
        Members.push_back(Node->getFunction());
    bool AnyOpen = false;
    Closed.insert(Members.begin(), Members.end());
    for (Function *Member : Members) {
      AnyOpen |=
          any_of(instructions(*Member), [&](const Instruction &Step) { return isOpen(Step); });
      if (Group.hasCycle() ||
          any_of(instructions(*Member), [&](const Instruction &Step) { return isHeavy(Step); }) ||
          any_of(Tools.get<LoopAnalysis>(*Member),
                 [&](const Loop *Each) { return isHeavy(*Each); }))
        Long.insert(Member);
    }
    for (Function *Member : Members)
      if (AnyOpen)
        Closed.erase(Member);
  }
  spreadDepths(Code);
}

void CallFacts::spreadDepths(Module &Code) {
  SmallVector<Function *> Changed(make_pointer_range(Code));
  while (!Changed.empty()) {
    Function *Caller = Changed.back();
    Changed.pop_back();
    for (const Instruction &Step : instructions(*Caller)) {
      std::optional<unsigned> Hook = enteredBlock(Step);
      Function *Callee =
          Hook ? Code.getFunction(symbolOf(Version::Native, *Hook)) : definedCalleeOf(Step);
      if (!Callee || Callee == Caller)
        continue;
      unsigned Depth = std::min(
          Deep, depthOf(*Caller) + Tools.get<LoopAnalysis>(*Caller).getLoopDepth(Step.getParent()));
      if (Depth > depthOf(*Callee)) {
        Depths[Callee] = Depth;
        Changed.push_back(Callee);
      }
    }
  }
}

bool CallFacts::isOpen(const Instruction &Step) const {
  if (endsProgram(*Step.getParent()) || isCallTo(Step, "__errno_location"))
    return false;
  const Function *Callee = definedCalleeOf(Step);
  return obstacleIn(Step) || watchOf(Step) != Watch::None || (Callee && !Closed.contains(Callee));
}

bool CallFacts::isHeavy(const Instruction &Step) const {
  const Function *Callee = definedCalleeOf(Step);
  // A comparator stands for a whole sort.
  return Callee && (Long.contains(Callee) || Callee != cast<CallBase>(Step).getCalledOperand());
}

bool CallFacts::isDoomed(const Instruction &Step) const {
  return Unhooked && isHeavy(Step) && !Unhooked->keeps(cast<CallBase>(Step));
}

bool CallFacts::isDoomed(const Loop &Around) const {
  return Unhooked && !Unhooked->keeps(Around) && isHeavy(Around);
}

bool CallFacts::isHeavy(const Loop &Around) const {
  constexpr double LeastWork = 2000;
  Function &Code = *Around.getHeader()->getParent();
  return fixedWorkOf(Around, Tools.get<ScalarEvolutionAnalysis>(Code)).value_or(LeastWork) >=
             LeastWork ||
         any_of(Around.blocks(), [&](const BasicBlock *Part) {
           return any_of(*Part, [&](const Instruction &Step) { return isHeavy(Step); });
         });
}

} // namespace specc
