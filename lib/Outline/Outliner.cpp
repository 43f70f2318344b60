#include "Outline/Outliner.h"
#include "Outline/TaskBody.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace specc {
namespace {

/// Code that was copied from `From` keeps its lines, in a scope of its own.
void adoptDebugLocations(Function &Made, const Function &From) {
  DISubprogram *Outer = From.getSubprogram();
  if (!Outer)
    return;
  DIBuilder Builder(*Made.getParent(), false, Outer->getUnit());
  DISubprogram *Own = Builder.createFunction(
      Outer->getUnit(), Outer->getName(), Made.getName(), Outer->getFile(), Outer->getLine(),
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), Outer->getLine(),
      DINode::FlagZero, DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  Made.setSubprogram(Own);
  DenseMap<const MDNode *, MDNode *> Moved;
  auto Move = [&](const DebugLoc &Where) {
    return DebugLoc::replaceInlinedAtSubprogram(Where, *Own, Made.getContext(), Moved);
  };
  for (Instruction &Step : instructions(Made)) {
    Step.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    if (Step.getDebugLoc())
      Step.setDebugLoc(Move(Step.getDebugLoc()));
    updateLoopMetadataDebugLocations(Step, [&](Metadata *Node) -> Metadata * {
      auto *Where = dyn_cast_or_null<DILocation>(Node);
      return Where ? Move(Where).get() : Node;
    });
  }
  Builder.finalizeSubprogram(Own);
}

class Outliner {
public:
  Outliner(const Sequence &Found, Block &Subject)
      : Found(Found), Code(Found.function()), Subject(Subject) {
    for (unsigned Stage = 0; Stage < Found.StageCount; ++Stage)
      for (BasicBlock *Part : Found.blocksOf(Stage))
        Owners[Part] |= uint64_t(1) << Stage;
  }

  std::vector<Function *> run();

private:
  uint64_t cutsWhereLive(const Instruction &Defined) const;
  void demoteCrossingValues();
  bool isPrivate(const AllocaInst &Local) const;
  Value *slotOf(IRBuilder<> &Builder, Value *Frame, Value *Original);
  Function *makeTask(const Twine &Name, bool TakesNumber) const;
  Function *makeStage(unsigned Stage);
  void makeDispatcher(ArrayRef<Function *> Stages);
  void addHook();

  const Sequence &Found;
  Function &Code;
  Block &Subject;
  /// A bit for each stage that a block is part of.
  DenseMap<const BasicBlock *, uint64_t> Owners;
  /// What a stage computes for later ones, and the cuts at which that is live.
  MapVector<AllocaInst *, uint64_t> Variables;
  /// Their offsets in the frame, and those of the values that come from before.
  MapVector<Value *, unsigned> Offsets;
  /// More than the stack has anyway would cost the function its tail calls.
  Align FrameAlignment{16};
};

uint64_t Outliner::cutsWhereLive(const Instruction &Defined) const {
  SetVector<const BasicBlock *> LiveIn;
  auto Reach = [&](const BasicBlock *Part) {
    if (Part != Defined.getParent())
      LiveIn.insert(Part);
  };
  for (const Use &Each : Defined.uses()) {
    const auto *Join = dyn_cast<PHINode>(Each.getUser());
    Reach(Join ? Join->getIncomingBlock(Each) : cast<Instruction>(Each.getUser())->getParent());
  }
  uint64_t Cuts = 0;
  for (size_t Next = 0; Next < LiveIn.size(); ++Next) {
    if (std::optional<unsigned> Number = Found.numberOf(LiveIn[Next]))
      Cuts |= uint64_t(1) << *Number;
    for_each(predecessors(LiveIn[Next]), Reach);
  }
  return Cuts;
}

void Outliner::demoteCrossingValues() {
  std::vector<std::pair<Instruction *, uint64_t>> Crossing;
  for (Instruction &Step : instructions(Code))
    if (uint64_t Cuts = Owners.contains(Step.getParent()) ? cutsWhereLive(Step) : 0)
      Crossing.emplace_back(&Step, Cuts);
  for (auto [Step, Cuts] : Crossing)
    Variables[DemoteRegToStack(*Step)] = Cuts;
}

/// It lives and dies within one stage, which can then have its own.
bool Outliner::isPrivate(const AllocaInst &Local) const {
  uint64_t Stages = 0;
  bool Ends = false;
  for (const User *Taker : Local.users()) {
    uint64_t Own = Owners.lookup(cast<Instruction>(Taker)->getParent());
    Stages |= has_single_bit(Own) ? Own : UINT64_MAX;
    const auto *Marker = dyn_cast<IntrinsicInst>(Taker);
    Ends |= Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_end;
  }
  return has_single_bit(Stages) && (Ends || Local.getName().starts_with("specc_frame"));
}

Value *Outliner::slotOf(IRBuilder<> &Builder, Value *Frame, Value *Original) {
  auto *Variable = dyn_cast<AllocaInst>(Original);
  bool Written = Variable && Variables.contains(Variable);
  if (!Offsets.contains(Original)) {
    Type *Held = Written ? Variable->getAllocatedType() : Original->getType();
    Align Needed = Code.getDataLayout().getPrefTypeAlign(Held);
    FrameAlignment = std::max(FrameAlignment, Needed);
    auto Offset = unsigned(alignTo(Subject.FrameSize, Needed));
    auto Size = unsigned(Code.getDataLayout().getTypeAllocSize(Held));
    StringRef Name = Original->getName().split('.').first;
    Subject.Frame.push_back({Name.empty() || Name.starts_with("call") ? "a result" : Name.str(),
                             Written ? Passing::InFrame : Passing::Input, Offset, Size});
    Subject.FrameSize = Offset + Size;
    Offsets[Original] = Offset;
  }
  return Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Frame, Offsets[Original]);
}

Function *Outliner::makeTask(const Twine &Name, bool TakesNumber) const {
  IRBuilder<> Builder(Code.getContext());
  SmallVector<Type *> Parameters{Builder.getPtrTy()};
  if (TakesNumber)
    Parameters.push_back(Builder.getInt64Ty());
  Function *Made = Function::Create(FunctionType::get(Builder.getInt32Ty(), Parameters, false),
                                    GlobalValue::ExternalLinkage, Name, Code.getParent());
  Made->setDSOLocal(true);
  for (Attribute Each : Code.getAttributes().getFnAttrs())
    if (Each.isStringAttribute() || Each.hasAttribute(Attribute::UWTable) ||
        Each.hasAttribute(Attribute::StrictFP))
      Made->addFnAttr(Each);
  Made->setDoesNotThrow();
  return Made;
}

Function *Outliner::makeStage(unsigned Stage) {
  Function *Made = makeTask(symbolOfStage(Subject.Id, Stage), false);
  Made->addFnAttr(Attribute::NoInline);
  Made->addFnAttr(StageMark);
  Argument *Frame = Made->getArg(0);
  IRBuilder<> Entry(BasicBlock::Create(Code.getContext(), "", Made));

  std::vector<BasicBlock *> Originals = Found.blocksOf(Stage);
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Part : Originals)
    Map[Part] = Copies.emplace_back(CloneBasicBlock(Part, Map, "", Made));
  for (BasicBlock *Part : Copies)
    for (PHINode &Join : Part->phis())
      Join.removeIncomingValueIf(
          [&](unsigned Index) { return Map.count(Join.getIncomingBlock(Index)) == 0; }, false);

  std::vector<AllocaInst *> Assigned;
  for (Instruction *Step : instructionsOf(*Made)) {
    Step->dropDbgRecords();
    for (Value *Operand : Step->operands()) {
      if (!isa<Instruction, Argument>(Operand) || Map.count(Operand) != 0)
        continue;
      auto *Local = dyn_cast<AllocaInst>(Operand);
      bool IsVariable = Local && Variables.contains(Local);
      if (!IsVariable && !(Local && isPrivate(*Local))) {
        Map[Operand] = Entry.CreateLoad(Operand->getType(), slotOf(Entry, Frame, Operand));
        continue;
      }
      Map[Operand] = Entry.Insert(Local->clone(), Local->getName());
      if (IsVariable && (Variables[Local] >> Stage & 1) != 0)
        Entry.CreateStore(Entry.CreateLoad(Local->getAllocatedType(), slotOf(Entry, Frame, Local)),
                          Map[Operand]);
      else if (IsVariable)
        Assigned.push_back(Local);
    }
  }
  Entry.CreateBr(Copies.front());

  for (auto [Number, End] : enumerate(Found.Cuts)) {
    if ((Found.successorsOf(Stage) >> Number & 1) == 0)
      continue;
    IRBuilder<> Leave(BasicBlock::Create(Code.getContext(), "", Made));
    Map[End.Start] = Leave.GetInsertBlock();
    for (AllocaInst *Local : Assigned)
      if ((Variables[Local] >> Number & 1) != 0)
        Leave.CreateStore(Leave.CreateLoad(Local->getAllocatedType(), Map[Local]),
                          slotOf(Leave, Frame, Local));
    Leave.CreateRet(Leave.getInt32(Number));
  }
  remapInstructionsInBlocks(Copies, Map);
  adoptDebugLocations(*Made, Code);
  return Made;
}

void Outliner::makeDispatcher(ArrayRef<Function *> Stages) {
  Function *Made = makeTask(symbolOf(Version::Native, Subject.Id), true);
  IRBuilder<> Builder(BasicBlock::Create(Code.getContext(), "", Made));
  BasicBlock *First = BasicBlock::Create(Code.getContext(), "", Made);
  SwitchInst *Choice = Builder.CreateSwitch(Made->getArg(1), First);
  for (auto [Number, Stage] : enumerate(Stages)) {
    Builder.SetInsertPoint(Number == 0 ? First : BasicBlock::Create(Code.getContext(), "", Made));
    if (Number != 0)
      Choice->addCase(Builder.getInt64(Number), Builder.GetInsertBlock());
    Builder.CreateRet(Builder.CreateCall(Stage, Made->getArg(0)));
  }
}

void Outliner::addHook() {
  LLVMContext &Context = Code.getContext();
  BasicBlock *Test = Found.Cuts.front().Start;
  BasicBlock *Original = Test->splitBasicBlock(Test->begin());
  Test->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(&Code.front().front());
  AllocaInst *Frame = Builder.CreateAlloca(
      ArrayType::get(Builder.getInt8Ty(), std::max(Subject.FrameSize, 1U)), nullptr, "specc_frame");
  Frame->setAlignment(FrameAlignment);

  Builder.SetInsertPoint(Test);
  Builder.SetCurrentDebugLocation(Found.Cuts.front().Where);
  auto *Countdowns = cast<GlobalVariable>(Code.getParent()->getOrInsertGlobal(
      "specc_countdown", ArrayType::get(Builder.getInt64Ty(), 0)));
  Value *Countdown = Builder.CreateConstGEP1_64(Builder.getInt64Ty(), Countdowns, Subject.Id);
  Value *Left =
      Builder.CreateSub(Builder.CreateLoad(Builder.getInt64Ty(), Countdown), Builder.getInt64(1));
  Builder.CreateStore(Left, Countdown);
  BasicBlock *Due = BasicBlock::Create(Context, "", &Code, Original);
  Builder.CreateCondBr(Builder.CreateIsNeg(Left), Due, Original,
                       MDBuilder(Context).createUnlikelyBranchWeights());

  Builder.SetInsertPoint(Due);
  for (auto [Input, Offset] : Offsets) {
    auto *Local = dyn_cast<AllocaInst>(Input);
    if (Local && Variables.contains(Local))
      continue;
    Builder.CreateStore(Input, slotOf(Builder, Frame, Input));
  }
  CallInst *Exit = callRuntime(Builder, "specc_enter_v1", Builder.getInt32Ty(),
                               {Builder.getInt32(Subject.Id), Frame, Builder.getInt64(0)});
  Exit->setCannotMerge();
  SwitchInst *Choice = Builder.CreateSwitch(Exit, Original);
  for (unsigned Number = Found.StageCount; Number < Found.Cuts.size(); ++Number) {
    Builder.SetInsertPoint(BasicBlock::Create(Context, "", &Code, Original));
    Choice->addCase(Builder.getInt32(Number), Builder.GetInsertBlock());
    for (auto [Local, Cuts] : Variables)
      if ((Cuts >> Number & 1) != 0)
        Builder.CreateStore(
            Builder.CreateLoad(Local->getAllocatedType(), slotOf(Builder, Frame, Local)), Local);
    Builder.CreateBr(Found.Cuts[Number].Start);
  }
}

void promoteLocals(Function &Code) {
  std::vector<AllocaInst *> Locals;
  for (Instruction &Step : Code.front())
    if (auto *Local = dyn_cast<AllocaInst>(&Step); Local && isAllocaPromotable(Local))
      Locals.push_back(Local);
  DominatorTree Dominators(Code);
  PromoteMemToReg(Locals, Dominators);
}

std::vector<Function *> Outliner::run() {
  demoteCrossingValues();
  // The hook would jump past the start of these lives.
  std::vector<Instruction *> Markers;
  for (Instruction *Step : instructionsOf(Code))
    if (auto *Local = dyn_cast<AllocaInst>(Step);
        Local && !isPrivate(*Local) && any_of(Local->users(), [&](User *Taker) {
          return cast<Instruction>(Taker)->isLifetimeStartOrEnd() &&
                 Owners.contains(cast<Instruction>(Taker)->getParent());
        }))
      for (User *Taker : to_vector(Local->users()))
        if (cast<Instruction>(Taker)->isLifetimeStartOrEnd())
          Markers.push_back(cast<Instruction>(Taker));
  for (Instruction *Marker : Markers)
    Marker->eraseFromParent();

  std::vector<Function *> Stages;
  Stages.reserve(Found.StageCount);
  for (unsigned Stage = 0; Stage < Found.StageCount; ++Stage)
    promoteLocals(*Stages.emplace_back(makeStage(Stage)));
  makeDispatcher(Stages);
  addHook();
  promoteLocals(Code);
  return Stages;
}

} // namespace

std::vector<Function *> outline(Sequence &Found, Block &Subject) {
  // The hook of an earlier sequence may have left joins at a cut that the two share. This one's
  // would add a way in, so the cut moves past them.
  for (Cut &Each : Found.Cuts)
    if (isa<PHINode>(Each.Start->front()))
      Each.Start = Each.Start->splitBasicBlock(Each.Start->getFirstNonPHI());
  return Outliner(Found, Subject).run();
}

} // namespace specc
