#include "Hooks/Wrappers.h"

#include "Analysis/Footprint.h"
#include "Hooks/Hooks.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <map>

using namespace llvm;

namespace specc {
namespace {

/// In instructions.
constexpr unsigned LargestWrapper = 400;
constexpr unsigned MostCopied = 20'000;

using FunctionSet = SmallPtrSet<Function *, 16>;

bool allocates(const Instruction &Step, const FunctionSet &Wrappers) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  if (!Call)
    return false;
  const LibraryFunction *Library = libraryCalleeOf(*Call);
  return (Library && Library->allocates()) || Wrappers.contains(Call->getCalledFunction()) ||
         isCallTo(Step, "posix_memalign");
}

/// Small functions that allocate, themselves or through others of their kind.
FunctionSet findWrappers(Module &Code) {
  FunctionSet Wrappers;
  for (bool Grew = true; std::exchange(Grew, false);)
    for (Function &Each : Code)
      if (Each.hasExactDefinition() && !Each.getName().starts_with("specc_") &&
          !Wrappers.contains(&Each) && Each.getInstructionCount() <= LargestWrapper &&
          none_of(Each, [](const BasicBlock &Part) { return Part.hasAddressTaken(); }) &&
          any_of(instructions(Each), [&](Instruction &Step) { return allocates(Step, Wrappers); }))
        Grew = Wrappers.insert(&Each).second;
  return Wrappers;
}

/// Whether the task only allocates blocks, stores their addresses, and clears them.
bool onlyLinks(Function &Task, const FunctionSet &Wrappers, FunctionEditor &Tools) {
  const LoopInfo &Loops = Tools.get<LoopAnalysis>(Task);
  bool Links = false;
  for (Instruction &Step : instructions(Task)) {
    if (!Loops.getLoopFor(Step.getParent()))
      continue;
    Function *Callee = definedCalleeOf(Step);
    bool Computes = isa<CallInst>(Step)
                        ? !isa<IntrinsicInst>(Step) && !enteredBlock(Step) &&
                              !allocates(Step, Wrappers) && !(Callee && Step.getType()->isVoidTy())
                        : isa<BinaryOperator>(Step) && Step.getType()->isFPOrFPVectorTy();
    if (Computes || (Callee && !Tools.get<LoopAnalysis>(*Callee).empty()))
      return false;
    Links |= isa<StoreInst>(Step) && Step.getOperand(0)->getType()->isPointerTy() &&
             !isa<AllocaInst>(Step.getOperand(1)->stripInBoundsConstantOffsets());
  }
  return Links;
}

/// The same for a call in a loop and for its twin in the loop's task.
std::vector<unsigned> placeOf(const Instruction &Call) {
  std::vector<unsigned> Place;
  for (const DILocation *Where = Call.getDebugLoc(); Where; Where = Where->getInlinedAt())
    Place.insert(Place.end(), {Where->getLine(), Where->getColumn()});
  return Place;
}

} // namespace

std::vector<unsigned> unhookWrappers(Module &Code, FunctionEditor &Tools) {
  FunctionSet Wrappers = findWrappers(Code);
  std::set<unsigned> Blocks;
  for (Function &Each : Code)
    if (Wrappers.contains(&Each) && Each.hasNUsesOrMore(2))
      for (Instruction &Step : instructions(Each))
        if (std::optional<unsigned> Id = enteredBlock(Step))
          if (Function *Task = Code.getFunction(symbolOf(Version::Native, *Id));
              Task && onlyLinks(*Task, Wrappers, Tools))
            Blocks.insert(*Id);
  for (Function &Each : Code)
    if (!Blocks.empty() && removeHooks(Each, [&](unsigned Id) { return Blocks.contains(Id); }))
      Tools.changed(Each);
  return {Blocks.begin(), Blocks.end()};
}

void copyWrappers(Module &Code, FunctionEditor &Tools) {
  FunctionSet Wrappers = findWrappers(Code);
  Wrappers.remove_if([](Function *Each) {
    return any_of(instructions(*Each), enteredBlock) ||
           any_of(reachableFrom(*Each), [&](Function *Reached) {
             return any_of(instructions(*Reached),
                           [&](const Instruction &Step) { return definedCalleeOf(Step) == Each; });
           });
  });
  std::vector<Function *> Callers;
  for (Function &Each : Code)
    if (!Wrappers.contains(&Each))
      Callers.push_back(&Each);
  size_t Originals = Callers.size();
  // By callee, place and, within a copy, the number of that.
  std::map<std::tuple<Function *, std::vector<unsigned>, size_t>, Function *> Copies;
  unsigned Copied = 0;
  for (size_t Next = 0; Next < Callers.size(); ++Next)
    for (Instruction &Step : instructions(*Callers[Next])) {
      auto *Call = dyn_cast<CallInst>(&Step);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Wrappers.contains(Callee) || Copied > MostCopied)
        continue;
      Function *&Copy = Copies[{Callee, placeOf(Step), Next < Originals ? 0 : Next}];
      if (!Copy) {
        Copy = Callers.emplace_back(&Tools.copy(*Callee, Callee->getName() + ".for"));
        Copied += Copy->getInstructionCount();
      }
      Call->setCalledOperand(Copy);
      Tools.changed(*Callers[Next]);
    }
}

} // namespace specc
