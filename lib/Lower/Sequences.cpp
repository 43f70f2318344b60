#include "Lower/Sequences.h"

#include "Hooks/Hooks.h"
#include "Outline/Outliner.h"
#include "Outline/StageDependences.h"
#include "Plan/Proofs/Fork.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// In instructions, beyond a share of the program's own size.
constexpr size_t StageAllowance = 5000;
constexpr size_t CopyShare = 10;

struct Candidate {
  Sequence Found;
  std::vector<specc_stage> Facts;
  Recursion Self;
  std::optional<ForkPlan> Fork;
};

size_t callsOf(const Function &Callee, const Function &Caller) {
  return count_if(instructions(Caller), [&](const Instruction &Step) {
    return isa<CallBase>(Step) && cast<CallBase>(Step).getCalledFunction() == &Callee;
  });
}

void redirect(Function &Caller, Function &From, Function &To) {
  for (Instruction &Step : instructions(Caller))
    if (auto *Call = dyn_cast<CallBase>(&Step); Call && Call->getCalledFunction() == &From)
      Call->setCalledFunction(&To);
}

/// A hook in every call of a recursion would cost too much, so it goes on in a copy
/// that has none. Only the stages lead back to the level that has one.
std::map<const Function *, Recursion> separateRecursions(Module &Code, FunctionEditor &Tools) {
  std::map<const Function *, Recursion> Found;
  for (Function *Each : to_vector(make_pointer_range(Code))) {
    if (Each->isDeclaration())
      continue;
    if (Function *Deep = Code.getFunction((Each->getName() + ".deep").str());
        Deep && callsOf(*Deep, *Each) >= 2)
      Found[Each] = {Each, Deep};
    if (Each->getName().ends_with(".deep") || !Each->hasExactDefinition() || Each->hasOptNone() ||
        callsOf(*Each, *Each) < 2 ||
        any_of(*Each, [](const BasicBlock &Part) { return Part.hasAddressTaken(); }))
      continue;
    Function &Deep = Tools.copy(*Each, Each->getName() + ".deep");
    redirect(Deep, *Each, Deep);
    redirect(*Each, *Each, Deep);
    Found[Each] = {Each, &Deep};
  }
  return Found;
}

/// The block of the source that the stage stands for, if there is one.
Block *sourceOf(const Stage &Subject, Program &Whole) {
  for (Block &Each : Whole.Blocks)
    if (Each.Kind == Subject.Kind && Each.Begin.Line == Subject.Where.Line &&
        StringRef(Each.Begin.File).ends_with(Subject.Where.File) &&
        (Each.Kind == BlockKind::Branch || Each.Begin.Column == Subject.Where.Column))
      return &Each;
  return nullptr;
}

Stage describe(const Sequence &Found, unsigned Number, const specc_stage &Facts, Program &Whole) {
  const Cut &Start = Found.Cuts[Number];
  Stage Made{Start.Kind, {}, Facts};
  DebugLoc Where = Start.Where;
  // A light stage is known by its branch, or else by its first line.
  bool Branches = false;
  for (const BasicBlock *Part : Found.blocksOf(Number))
    for (const Instruction &Step : *Part)
      if (bool Forks = Step.isTerminator() && Step.getNumSuccessors() > 1;
          !Start.Heavy && !Branches && Step.getDebugLoc() && Step.getDebugLoc().getLine() != 0 &&
          (!Where || Forks)) {
        Where = Step.getDebugLoc();
        Branches = Forks;
      }
  if (!Where)
    Where = Found.Cuts.front().Where;
  if (Where)
    Made.Where = {Where->getFilename().str(), Where.getLine(), Where.getCol()};
  // Debug information may spell the file's name in another way than the user did.
  for (const Block &Each : Whole.Blocks)
    if (StringRef(Each.Begin.File).ends_with(Made.Where.File)) {
      Made.Where.File = Each.Begin.File;
      break;
    }
  return Made;
}

size_t sizeOf(const Sequence &Found) {
  size_t Size = 0;
  for (unsigned Stage = 0; Stage < Found.StageCount; ++Stage)
    for (const BasicBlock *Part : Found.blocksOf(Stage))
      Size += Part->size();
  return Size;
}

std::vector<Candidate> chooseSequences(Module &Code, FunctionEditor &Tools,
                                       const Rehearsal &Unhooked, bool OpenWorld) {
  std::map<const Function *, Recursion> Recursions = separateRecursions(Code, Tools);
  CallFacts Facts(Code, Tools, &Unhooked);
  std::vector<Sequence> Found;
  for (Function &Each : Code)
    if (!Each.isDeclarationForLinker() && !Each.getName().ends_with(".deep"))
      append_range(Found, findSequences(Each, Recursions[&Each].Deep, Facts, Tools));
  std::vector<Candidate> Chosen;
  if (Found.empty())
    return Chosen;
  // The outermost code has first call on the budget.
  std::ranges::stable_sort(Found, {},
                           [&](const Sequence &Each) { return Facts.depthOf(Each.function()); });

  PointsTo Pointers(Code, OpenWorld);
  Footprints Effects(Pointers);
  size_t Budget = StageAllowance + Code.getInstructionCount() / CopyShare;
  for (Sequence &Each : Found) {
    size_t Size = sizeOf(Each);
    std::optional<std::vector<specc_stage>> Stages =
        Size <= Budget ? relateStages(Each, Effects) : std::nullopt;
    if (!Stages)
      continue;
    Budget -= Size;
    Recursion Self = Recursions[&Each.function()];
    std::optional<ForkPlan> Fork = Self.Top ? ForkPlan::of(Each, Self, Effects) : std::nullopt;
    Chosen.push_back({std::move(Each), std::move(*Stages), Self, std::move(Fork)});
  }
  return Chosen;
}

} // namespace

void addSequences(Module &Code, Program &Whole, FunctionEditor &Tools, const Rehearsal &Unhooked,
                  bool OpenWorld) {
  for (Candidate &Each : chooseSequences(Code, Tools, Unhooked, OpenWorld)) {
    Block &Subject = Whole.Sequences.emplace_back();
    Subject.Kind = BlockKind::Function;
    Subject.Id = Whole.HookCount++;
    for (auto [Number, Facts] : enumerate(Each.Facts))
      Subject.Stages.push_back(describe(Each.Found, Number, Facts, Whole));
    Subject.Begin = Subject.Stages.front().Where;
    Subject.Guided = any_of(Each.Found.Cuts, [](const Cut &One) { return One.Task || One.Guess; });

    std::vector<Function *> Stages = outline(Each.Found, Subject);
    if (Each.Self.Top) {
      Each.Self.Top->addFnAttr(Attribute::NoInline);
      Each.Self.Top->removeFnAttr(Attribute::AlwaysInline);
      for (Function *Stage : Stages)
        redirect(*Stage, *Each.Self.Deep, *Each.Self.Top);
    }
    if (Each.Fork)
      Each.Fork->addInspector(Subject, Stages, Each.Self);
    Tools.changed(Each.Found.function());
  }
  for (StringRef Marker : {"task", "end", "cut", "hint", "guess", "guessing"})
    removeMarker(Code, Marker);
}

void markStagedBlocks(Program &Whole) {
  for (const Block &Sequence : Whole.Sequences)
    for (const Stage &Each : Sequence.Stages)
      if (Block *Source = sourceOf(Each, Whole);
          Source && !Sequence.Refused &&
          (Each.Facts.heavy != 0 || !has_single_bit(Each.Facts.successors)))
        Source->AsStage =
            Sequence.How.Versions.contains(Version::InPlace) ? Version::InPlace : Version::Tracked;
}

} // namespace specc
