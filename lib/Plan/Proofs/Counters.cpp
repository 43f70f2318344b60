#include "Plan/Proofs/Counters.h"

#include "Analysis/Reductions.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

bool isKnownAtEntry(const Value *Base) {
  const auto *Step = dyn_cast<Instruction>(Base);
  return Step ? isa<LoadInst>(Step) && Step->getParent()->isEntryBlock()
              : isa<GlobalVariable>(Base);
}

bool isTouchedByOthers(const Counters &Subject, LoopSlice &Steady) {
  Places Own;
  for (const Instruction *Step : Subject.Accesses)
    append_range(
        Own, concat<const Place>(Steady.footprintOf(Step).Reads, Steady.footprintOf(Step).Writes));
  // Unknown memory may be a file that lies at two addresses.
  return std::ranges::count(Own, Unknown, &Place::Object) != 0 ||
         any_of(Steady.accesses(), [&](const Instruction *Other) {
           const Footprint &Theirs = Steady.footprintOf(Other);
           return !is_contained(Subject.Accesses, Other) &&
                  (Steady.region().effects().overlap(Own, Theirs.Reads) ||
                   Steady.region().effects().overlap(Own, Theirs.Writes));
         });
}

int64_t sizeOf(Type *Width) { return Width->getIntegerBitWidth() / 8; }

} // namespace

std::vector<Counters> findCounters(LoopSlice &Steady) {
  constexpr int64_t MostBytes = 4096;
  Function &Code = Steady.code();
  // The inspector and the loop must find the same, whatever each has asked before.
  Steady.tools().changed(Code);
  auto Reductions = findReductions(Code, Steady.tools().get<DominatorTreeAnalysis>(Code));
  auto &Evolution = Steady.tools().get<ScalarEvolutionAnalysis>(Code);
  std::vector<Counters> Found;
  for (Instruction *Step : Steady.accesses()) {
    if (Reductions.lookup(Step) != SPECC_SUM)
      continue;
    Type *Width = getLoadStoreType(Step);
    int64_t Size = sizeOf(Width);
    std::optional<SubscriptBound> Where = boundOf(getLoadStorePointerOperand(Step), Evolution);
    if (!Where || !isKnownAtEntry(Where->Base) || Where->Unit < Size)
      continue;
    auto Group = find_if(Found, [&](const Counters &Each) {
      return Each.Where.Base == Where->Base && Each.Width == Width;
    });
    Counters &Taker = Group == Found.end() ? Found.emplace_back(*Where, Width) : *Group;
    Taker.Where.Least = std::min(Taker.Where.Least, Where->Least & -Size);
    Taker.Where.Most = std::max(Taker.Where.Most, Where->Most);
    Taker.Accesses.push_back(Step);
  }
  std::erase_if(Found, [&](const Counters &Each) {
    // As atomic additions must be. They all lie alike.
    bool IsAligned = any_of(Each.Accesses, [&](Instruction *Step) {
      return getLoadStoreAlignment(Step) >= sizeOf(Each.Width);
    });
    return !IsAligned || Each.Where.Most - Each.Where.Least >= MostBytes ||
           isTouchedByOthers(Each, Steady);
  });
  return Found;
}

void privatize(const Counters &Shared) {
  Function &Code = *Shared.Accesses.front()->getFunction();
  IRBuilder<> Builder(&Code.front().front());
  Type *Byte = Builder.getInt8Ty();
  int64_t Size = sizeOf(Shared.Width);
  int64_t Count = (Shared.Where.Most - Shared.Where.Least) / Size + 1;
  AllocaInst *Own =
      Builder.CreateAlloca(ArrayType::get(Shared.Width, Count), nullptr, "specc_counters");
  Builder.CreateMemSet(Own, Builder.getInt8(0), Count * Size, Own->getAlign());
  auto First = [&] {
    return Builder.CreateGEP(Byte, Shared.Where.Base, Builder.getInt64(Shared.Where.Least));
  };

  for (Instruction *Step : Shared.Accesses) {
    Builder.SetInsertPoint(Step);
    Use &Pointer = Step->getOperandUse(isa<LoadInst>(Step) ? 0 : 1);
    Pointer = Builder.CreateGEP(Byte, Own, Builder.CreatePtrDiff(Byte, Pointer, First()));
    Step->dropUnknownNonDebugMetadata();
    if (auto *Load = dyn_cast<LoadInst>(Step))
      Load->setAlignment(Align(Size));
    else
      cast<StoreInst>(Step)->setAlignment(Align(Size));
  }
  for (Instruction *Step : instructionsOf(Code)) {
    if (!isa<ReturnInst>(Step))
      continue;
    auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(Builder.getInt64(Count), Step);
    Builder.SetInsertPoint(Body);
    Value *Total = Builder.CreateLoad(Shared.Width, Builder.CreateGEP(Shared.Width, Own, Index));
    // Where nothing was counted, there may be no counter.
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Total), Body, false));
    Builder.CreateAtomicRMW(AtomicRMWInst::Add, Builder.CreateGEP(Shared.Width, First(), Index),
                            Total, MaybeAlign(), AtomicOrdering::Monotonic);
  }
}

} // namespace specc
