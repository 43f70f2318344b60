#include "Plan/LoopSlice.h"

#include "IR/Exits.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

DenseMap<const BasicBlock *, unsigned> distancesToReturn(Function &Code) {
  SetVector<const BasicBlock *> Order;
  for (const BasicBlock &Part : Code)
    if (isa<ReturnInst>(Part.getTerminator()))
      Order.insert(&Part);
  DenseMap<const BasicBlock *, unsigned> Rank;
  for (unsigned Next = 0; Next < Order.size(); ++Next) {
    Rank[Order[Next]] = Next;
    for (const BasicBlock *Before : predecessors(Order[Next]))
      Order.insert(Before);
  }
  return Rank;
}

} // namespace

LoopSlice::LoopSlice(Region &Subject, FunctionEditor &Tools, Costs &Prices)
    : DependenceGraph(Subject), Tools(Tools), Prices(Prices) {
  Code = &Tools.copy(Subject.task(), "specc.draft", &Copies);
  for (const Instruction &Step : instructions(Subject.task()))
    if (Footprint Effect = Subject.effects().of(Step); !Effect.empty())
      setFootprint(copyOf(&Step), std::move(Effect));
  reanalyze();
}

LoopSlice::~LoopSlice() {
  if (Code)
    Tools.discard(*Code);
}

void LoopSlice::reanalyze() {
  Tools.changed(*Code);
  connect(Tools, Prices);
}

void LoopSlice::assumeNoExit() {
  requirePause(*Code, [](const Instruction &) { return true; });
  Tools.normalize(*Code);
  reanalyze();
}

void keepOnly(Function &Code, function_ref<bool(Instruction *)> Kept) {
  DenseMap<const BasicBlock *, unsigned> Rank = distancesToReturn(Code);
  std::vector<Instruction *> Dropped = instructionsOf(Code);
  std::erase_if(Dropped, Kept);
  for (Instruction *Step : Dropped) {
    BasicBlock *From = Step->getParent();
    if (!Step->isTerminator()) {
      Step->replaceAllUsesWith(PoisonValue::get(Step->getType()));
    } else if (isa<ReturnInst>(Step)) {
      IRBuilder<>(Step).CreateRet(ConstantInt::get(Code.getReturnType(), SPECC_UNFINISHED));
    } else {
      SmallVector<BasicBlock *> Others(successors(From));
      BasicBlock **Nearest = std::ranges::min_element(
          Others, {}, [&](const BasicBlock *To) { return Rank.lookup(To); });
      IRBuilder<>(Step).CreateBr(*Nearest);
      Others.erase(Nearest);
      for (BasicBlock *To : Others)
        for (PHINode &Join : To->phis())
          Join.removeIncomingValue(From, false);
    }
    Step->eraseFromParent();
  }
  EliminateUnreachableBlocks(Code, nullptr, true);
}

} // namespace specc
