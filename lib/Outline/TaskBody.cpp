#include "Outline/TaskBody.h"

#include "Analysis/Footprint.h"
#include "Hooks/Hooks.h"
#include "IR/Exits.h"
#include "Outline/LibraryVariables.h"
#include "Outline/Settling.h"
#include "Outline/ThreadLocals.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/CallPromotionUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace specc {
namespace {

constexpr size_t MostGuessedCallees = 16;

constexpr StringRef OpenMark = "specc-open";
constexpr StringRef NestedMark = "specc-nested";

/// To the analyses, a hook that is kept is a plain call of its block's task.
void callNestedTask(CallInst &Hook, unsigned Id) {
  IRBuilder<> Builder(&Hook);
  CallInst *Call = Builder.CreateCall(Hook.getModule()->getFunction(symbolOf(Version::Native, Id)),
                                      {Hook.getArgOperand(1), Hook.getArgOperand(2)});
  Call->setIsNoInline();
  Call->setCannotMerge();
  Call->addFnAttr(Attribute::get(Hook.getContext(), NestedMark, std::to_string(Id)));
  Call->getCalledFunction()->removeRetAttr(Attribute::Range);
  replaceInstruction(Hook, Call);
}

bool isHarmless(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::frameaddress:
  case Intrinsic::returnaddress:
  case Intrinsic::addressofreturnaddress:
  case Intrinsic::thread_pointer:
    return false;
  case Intrinsic::vastart:
  case Intrinsic::vacopy:
  case Intrinsic::vaend:
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
  case Intrinsic::prefetch:
  case Intrinsic::get_rounding:
    return true;
  default:
    return !Call.mayReadOrWriteMemory() || Call.isAssumeLikeIntrinsic() ||
           isa<MemIntrinsic, ConstrainedFPIntrinsic>(Call);
  }
}

std::string placeOf(const Instruction &Step) {
  std::string Line = sourceLineOf(Step);
  return Line == "unknown" ? "" : " at " + Line;
}

/// The C library's variables, such as `optind`, lie elsewhere in each process.
std::optional<std::string> obstacleInAccess(const Instruction &Step) {
  const auto *Variable =
      dyn_cast<GlobalVariable>(getUnderlyingObject(getLoadStorePointerOperand(&Step)));
  if (!Variable || !Variable->isDeclaration() || !belongsToCLibrary(Variable->getName()) ||
      (isa<LoadInst>(Step) && is_contained(StandardStreams, Variable->getName())))
    return std::nullopt;
  return "uses the C library's variable " + Variable->getName().str();
}

/// A call ends the task if its callee always does, so that the loop's remark can say so. True if
/// there was one.
bool endAtHopelessCalls(Function &Caller) {
  bool Found = false;
  for (BasicBlock &Part : Caller)
    for (Instruction &Step : Part) {
      auto *Call = dyn_cast<CallInst>(&Step);
      Function *Callee = Call && !nestedBlockOf(Step) ? Call->getCalledFunction() : nullptr;
      if (!Callee || Callee->isDeclarationForLinker() ||
          any_of(*Callee,
                 [](const BasicBlock &Each) { return isa<ReturnInst>(Each.getTerminator()); }))
        continue;
      if (std::optional<std::string> Why = reasonForEnding(*Callee)) {
        if (any_of(reachableFrom(*Callee), [](Function *Each) { return isOpen(*Each); }))
          Caller.addFnAttr(OpenMark);
        endTaskAt(Step, *Why);
        Found = true;
        break;
      }
    }
  if (Found)
    removeUnreachableBlocks(Caller);
  return Found;
}

bool readsClock(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  const LibraryFunction *Library = Call ? libraryCalleeOf(*Call) : nullptr;
  return Library && Library->Hidden == HiddenState::Clock;
}

/// Whether only straight, light code lies between an earlier reading and this one.
bool followsReading(const Instruction &Reading) {
  for (const Instruction *Step = &Reading;;) {
    const BasicBlock *Before = Step->getParent()->getSinglePredecessor();
    Step = Step->getPrevNode() ? Step->getPrevNode() : Before ? &Before->back() : nullptr;
    if (!Step || definedCalleeOf(*Step) || watchOf(*Step) == Watch::Foreign)
      return false;
    if (readsClock(*Step))
      return true;
  }
}

/// Clocks are read in a task's ordered part, after all its work. That suits a progress line, but
/// not a loop that measures the work between two readings.
void refuseStopwatch(Function &Task) {
  bool Seen = false;
  for (BasicBlock *Part : ReversePostOrderTraversal(&Task))
    for (Instruction &Step : *Part)
      if (readsClock(Step) && !followsReading(Step) && std::exchange(Seen, true)) {
        endTaskAt(Task.front().front(), "times itself" + placeOf(Step));
        removeUnreachableBlocks(Task);
        return;
      }
}

} // namespace

std::optional<std::string> obstacleIn(const Instruction &Step) {
  if (isa<IndirectBrInst>(Step))
    return "uses computed goto";
  if (isa<LoadInst, StoreInst>(Step))
    return obstacleInAccess(Step);
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (!Call)
    return std::nullopt;
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call->getCalledOperand())) {
    bool OnlyBarrier =
        isa<CallInst>(Call) && Assembly->getAsmString().empty() &&
        none_of(Call->args(), [](const Use &Given) { return Given->getType()->isPointerTy(); });
    return OnlyBarrier ? std::nullopt : std::optional("runs inline assembly");
  }
  const auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
  if (!Callee || !isa<CallInst>(Call))
    return "calls through a pointer";
  if (Callee->getIntrinsicID() == Intrinsic::threadlocal_address)
    return obstacleToThreadLocal(*Call);
  if (Callee->getName() == "specc_mark_sequential")
    return "meets #pragma specc sequential";
  if (Callee->hasFnAttribute(MasterOnlyMark))
    return Callee->getFnAttribute(MasterOnlyMark).getValueAsString().str();
  if (Callee->getName() == "__errno_location")
    return Call->use_empty() ? std::nullopt : std::optional("takes the address of errno");

  bool Allowed = false;
  if (const auto *Builtin = dyn_cast<IntrinsicInst>(Call))
    Allowed = isHarmless(*Builtin);
  else if (const LibraryFunction *Library = libraryCalleeOf(*Call))
    Allowed = !StringRef(Library->Roles).contains(char(Role::Comparator)) ||
              (definedCalleeOf(Step) && !definedCalleeOf(Step)->isInterposable());
  else
    Allowed = Callee->getName().starts_with("specc_") ||
              (!Callee->isDeclarationForLinker() && !Callee->isInterposable());
  return Allowed ? std::nullopt : std::optional("calls " + Callee->getName().str());
}

Watch watchOf(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  const LibraryFunction *Library = Call ? libraryCalleeOf(*Call) : nullptr;
  return Library ? Library->Watched : Watch::None;
}

bool isPlainUseOfErrno(const Instruction &Step) {
  return isCallTo(Step, "__errno_location") && all_of(Step.users(), [&](const User *Taker) {
           return getLoadStorePointerOperand(Taker) == &Step &&
                  getLoadStoreType(const_cast<User *>(Taker))->isIntegerTy(32);
         });
}

bool editsStreams(const Function &Code) {
  return any_of(instructions(Code), [](const Instruction &Step) {
    return isCallTo(Step, "__overflow") || isCallTo(Step, "__uflow");
  });
}

bool endsProgram(const BasicBlock &Part) {
  const Instruction *Last = Part.getTerminator()->getPrevNode();
  return isa<UnreachableInst>(Part.getTerminator()) && Last &&
         any_of(ArrayRef({"exit", "_exit", "_Exit", "abort", "__assert_fail", "err", "errx"}),
                [&](StringRef Name) { return isCallTo(*Last, Name); });
}

void endTaskAt(Instruction &Step, const Twine &Why) {
  IRBuilder<> Builder(&Step);
  CallInst *End = callRuntime(Builder, "specc_end_task", Builder.getVoidTy(),
                              Builder.CreateGlobalString(Why.str(), "specc_why"));
  End->setDoesNotReturn();
  End->addFnAttr(Attribute::Cold);
  changeToUnreachable(&Step);
}

TaskBodies::TaskBodies(Module &Code, FunctionEditor &Tools, std::set<unsigned> Nested)
    : Tools(Tools), Calls(Tools), Nested(std::move(Nested)) {
  markIndirectErrno(Code);
  for (Function &Each : Code)
    if (Each.hasAddressTaken() && !Each.getName().starts_with("specc_"))
      AddressTaken.push_back(&Each);
}

Function &TaskBodies::bodyOf(Function &Original) {
  Function *&Copy = Copies[&Original];
  if (!Copy) {
    Copy = &Tools.copy(Original, Original.getName() + ".body");
    Unfinished.push_back(Copy);
  }
  return *Copy;
}

std::vector<Function *> TaskBodies::guessesFor(const CallInst &Indirect) const {
  std::vector<Function *> Guesses;
  for (Function *Candidate : AddressTaken)
    if (Candidate->getFunctionType() == Indirect.getFunctionType() &&
        isLegalToPromote(Indirect, Candidate) && Guesses.size() < MostGuessedCallees)
      Guesses.push_back(Candidate);
  return Guesses;
}

void TaskBodies::legalize(Function &Copy) {
  bool IsRough = settle(Copy);
  IsRough |= removeHooks(Copy, [&](unsigned Id) { return !Nested.contains(Id); });

  for (Instruction *Step : instructionsOf(Copy)) {
    auto *Call = dyn_cast<CallInst>(Step);
    if (isa<LoadInst, StoreInst>(Step))
      replaceLibraryVariable(*Step);
    else if (Call && Call->getIntrinsicID() == Intrinsic::threadlocal_address)
      useMastersThreadLocal(*Call);
    else if (std::optional<unsigned> Id = enteredBlock(*Step))
      callNestedTask(*Call, *Id);
    else if (isCallTo(*Step, "specc_refine"))
      replaceInstruction(*Step, ConstantInt::get(Step->getType(), 0));
    else if (Call && Call->isIndirectCall())
      for (Function *Guess : guessesFor(*Call))
        promoteCallWithIfThenElse(*Call, Guess);
  }
  if (editsStreams(Copy))
    endTaskAt(Copy.front().front(), "uses unlocked stdio");
  for (BasicBlock &Part : Copy)
    for (Instruction &Step : Part)
      if (std::optional<std::string> Why = obstacleIn(Step)) {
        if (!endsProgram(Part))
          Copy.addFnAttr(OpenMark);
        endTaskAt(Step, *Why + placeOf(Step));
        break;
      } else if (watchOf(Step) != Watch::None && !endsProgram(Part)) {
        Copy.addFnAttr(OpenMark);
      }
  removeUnreachableBlocks(Copy);

  for (Instruction *Step : instructionsOf(Copy)) {
    auto *Call = dyn_cast<CallInst>(Step);
    if (Function *Callee = definedCalleeOf(*Step))
      Call->setOperand(libraryCalleeOf(*Call)
                           ? libraryCalleeOf(*Call)->Roles.find(char(Role::Comparator))
                           : Call->arg_size(),
                       &bodyOf(*Callee));
    else if (isCallTo(*Step, "__errno_location"))
      Step->eraseFromParent();
  }
  if (IsRough)
    Tools.simplify(Copy);
}

bool TaskBodies::reachesMoreThan(Function &Task, double Instructions) {
  SetVector<Function *> Reached;
  Reached.insert(&Task);
  for (size_t Next = 0; Next < Reached.size() && Instructions >= 0; ++Next) {
    auto [Entry, IsNew] = Summaries.try_emplace(Reached[Next]);
    Summary &Known = Entry->second;
    if (IsNew)
      for (const Instruction &Step : instructions(*Reached[Next])) {
        ++Known.Size;
        if (Function *Callee = definedCalleeOf(Step))
          Known.Callees.push_back(Callee);
      }
    Instructions -= Known.Size;
    Reached.insert(Known.Callees.begin(), Known.Callees.end());
  }
  Summaries.erase(&Task); // Only its callees last.
  return Instructions < 0;
}

std::optional<unsigned> nestedBlockOf(const Instruction &Step) {
  const auto *Call = dyn_cast<CallBase>(&Step);
  if (!Call || !Call->hasFnAttr(NestedMark))
    return std::nullopt;
  return std::stoul(Call->getFnAttr(NestedMark).getValueAsString().str());
}

bool isOpen(const Function &Body) { return Body.hasFnAttribute(OpenMark); }

Function &TaskBodies::flatten(Function &Native, unsigned LargestCallee) {
  Function &Flat = Tools.copy(Native, Native.getName() + ".flat");
  Unfinished.push_back(&Flat);
  std::vector<Function *> New;
  while (!Unfinished.empty()) {
    New.push_back(Unfinished.back());
    Unfinished.pop_back();
    legalize(*New.back());
  }
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Function *Each : reverse(New))
      if (endAtHopelessCalls(*Each)) {
        Tools.changed(*Each);
        Changed = true;
      }
  auto Allowed = [](CallBase &Call) {
    return !nestedBlockOf(Call) && !Call.getCalledOperand()->getName().starts_with("specc_stage");
  };
  // What a small helper takes by value or by address is then no memory at all.
  for (Function *Each : reverse(drop_begin(New))) {
    std::vector<Function *> Helpers = Calls.inlineInto(*Each, Inliner::LargestHelper, Allowed);
    if (any_of(make_pointee_range(Helpers), isOpen))
      Each->addFnAttr(OpenMark);
    if (!Helpers.empty())
      Tools.simplify(*Each);
  }
  Calls.inlineInto(Flat, LargestCallee, Allowed);
  refuseStopwatch(Flat);
  return Flat;
}

} // namespace specc
