//   entry:   if (done == 0) { prologue; save what the rest needs } else load it;
//   loop:    `count` times;
//            if (is_last_call) epilogue; else save the loop's own variables;
#include "Versions/Resumable.h"

#include "specc/abi.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace specc {

unsigned makeResumable(Function &Code, BasicBlock &Header, unsigned StateOffset,
                       FunctionEditor &Tools) {
  Tools.normalize(Code);
  const Loop &Along = *Tools.get<LoopAnalysis>(Code).getLoopFor(&Header);
  BasicBlock *Before = Along.getLoopPreheader();
  BasicBlock *Latch = Along.getLoopLatch();
  BasicBlock *After = *find_if(successors(Latch), [&](BasicBlock *To) { return To != &Header; });
  df_iterator_default_set<BasicBlock *> Later;
  for_each(depth_first_ext(&Header, Later), [](BasicBlock *) {});
  const DataLayout &Layout = Code.getDataLayout();
  auto NewBlock = [&](const char *Name, BasicBlock *Next) {
    return BasicBlock::Create(Code.getContext(), Name, &Code, Next);
  };

  std::vector<Instruction *> Early = instructionsOf(Code);
  std::erase_if(Early, [&](Instruction *Step) { return Later.contains(Step->getParent()); });
  BasicBlock *Prologue = &Code.front();
  BasicBlock *Entry = NewBlock("entry", Prologue);
  BasicBlock *Resume = NewBlock("resume", &Header);
  BasicBlock *Join = NewBlock("positions", &Header);
  BasicBlock *Stop = NewBlock("stop", After);
  BasicBlock *Suspend = NewBlock("suspend", After);
  IRBuilder<> Builder(Entry);
  auto FieldAt = [&](uint64_t Offset) {
    return IRBuilder<>(Entry, Entry->begin())
        .CreateConstGEP1_64(Builder.getInt8Ty(), Code.getArg(0), Offset);
  };
  auto Flag = [&](size_t Field) {
    return Builder.CreateIsNotNull(
        Builder.CreateLoad(Builder.getInt64Ty(), FieldAt(StateOffset + Field)));
  };
  uint64_t Size = StateOffset + sizeof(specc_strand_state);
  auto RoomFor = [&](uint64_t Bytes, Align Alignment) {
    Size = alignTo(Size, Alignment) + Bytes;
    return FieldAt(Size - Bytes);
  };
  auto SlotFor = [&](Type *Kept) {
    return RoomFor(Layout.getTypeAllocSize(Kept), Layout.getPrefTypeAlign(Kept));
  };
  Builder.CreateCondBr(Flag(offsetof(specc_strand_state, done)), Resume, Prologue);
  Builder.SetInsertPoint(Stop);
  Builder.CreateCondBr(Flag(offsetof(specc_strand_state, is_last_call)), After, Suspend);
  After->replacePhiUsesWith(Latch, Stop);
  IRBuilder<> Loads(IRBuilder<>(Resume).CreateBr(Join));
  IRBuilder<> Saves(IRBuilder<>(Suspend).CreateRet(Builder.getInt32(SPECC_UNFINISHED)));
  Builder.SetInsertPoint(IRBuilder<>(Join).CreateBr(&Header));
  Before->getTerminator()->replaceSuccessorWith(&Header, Join);

  for (PHINode &Variable : Header.phis()) {
    Value *Slot = SlotFor(Variable.getType());
    PHINode *Start = Builder.CreatePHI(Variable.getType(), 2, Variable.getName());
    Start->addIncoming(Variable.getIncomingValueForBlock(Before), Before);
    Start->addIncoming(Loads.CreateLoad(Variable.getType(), Slot), Resume);
    Variable.setIncomingValueForBlock(Before, Start);
    Saves.CreateStore(Variable.getIncomingValueForBlock(Latch), Slot);
  }
  Header.replacePhiUsesWith(Before, Join);

  Builder.SetInsertPoint(&Header, Header.begin());
  PHINode *Position = Builder.CreatePHI(Builder.getInt64Ty(), 2, "position");
  Instruction *OldTest = Latch->getTerminator();
  Builder.SetInsertPoint(OldTest);
  Value *Next = Builder.CreateAdd(Position, Builder.getInt64(1), "", true, true);
  Builder.CreateCondBr(Builder.CreateICmpEQ(Next, Code.getArg(1)), Stop, &Header)
      ->copyMetadata(*OldTest, LLVMContext::MD_loop);
  OldTest->eraseFromParent();
  Position->addIncoming(Builder.getInt64(0), Join);
  Position->addIncoming(Next, Latch);

  Later.insert(Suspend);
  Later.insert(Stop);
  for (Instruction *Step : Early) {
    if (auto *Local = dyn_cast<AllocaInst>(Step)) {
      replaceInstruction(*Local, RoomFor(*Local->getAllocationSize(Layout), Local->getAlign()));
      continue;
    }
    auto IsLater = [&](const Use &Taken) {
      auto *Taker = cast<Instruction>(Taken.getUser());
      return Later.contains(isa<PHINode>(Taker) ? cast<PHINode>(Taker)->getIncomingBlock(Taken)
                                                : Taker->getParent());
    };
    SmallVector<Use *> Uses;
    for (Use &Taken : Step->uses())
      if (IsLater(Taken))
        Uses.push_back(&Taken);
    if (Uses.empty())
      continue;
    // It is also used on ways around the loop, so the updater must find where they join.
    Value *Slot = SlotFor(Step->getType());
    IRBuilder<>(Before->getTerminator()).CreateStore(Step, Slot);
    SSAUpdater Updater;
    Updater.Initialize(Step->getType(), Step->getName());
    Updater.AddAvailableValue(Step->getParent(), Step);
    Updater.AddAvailableValue(Resume, Loads.CreateLoad(Step->getType(), Slot));
    for (Use *Taken : Uses)
      Updater.RewriteUse(*Taken);
  }
  // Pointers into the frame may now come back from an earlier call.
  Code.removeParamAttr(0, Attribute::NoAlias);
  return Size;
}

} // namespace specc
