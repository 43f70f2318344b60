#include "Plan/Stamps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace specc {
namespace {

const Value *withoutExtension(const Value *Node) {
  return isa<ZExtInst, SExtInst>(Node) ? cast<CastInst>(Node)->getOperand(0) : Node;
}

class StampFinder {
public:
  explicit StampFinder(const Region &Subject);

  DenseMap<const Instruction *, unsigned> run() const;

private:
  struct Access {
    Instruction *Step;
    Places Where;
  };
  struct Group {
    Places Where;
    std::vector<const Instruction *> Loads;
  };

  bool isCounter(const Value *Start) const;
  bool isStamp(const Access &Read) const;
  bool holdsStamps(const Group &Candidate) const;

  const Region &Subject;
  std::vector<Access> Reads;
  std::vector<Access> Writes;
};

StampFinder::StampFinder(const Region &Subject) : Subject(Subject) {
  for (Function *Code : Subject.functions())
    for (Instruction &Step : instructions(*Code)) {
      Footprint Own = Subject.effects().ownOf(Step);
      auto IsTracked = [&](const Place &Bytes) { return Subject.needsTracking(Bytes); };
      if (any_of(Own.Reads, IsTracked))
        Reads.push_back({&Step, Own.Reads});
      if (!Own.Writes.empty())
        Writes.push_back({&Step, Own.Writes});
    }
}

/// Whether all that the region does to the value is to add constants, or to reset it.
bool StampFinder::isCounter(const Value *Start) const {
  constexpr size_t MostSteps = 64;
  SetVector<const Value *> Sources;
  Sources.insert(Start);
  bool Advances = false;
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    const Value *Node = Sources[Next];
    if (Next == MostSteps)
      return false;
    if (const auto *Parameter = dyn_cast<Argument>(Node)) {
      for (Function *Caller : Subject.functions())
        for (const Instruction &Step : instructions(*Caller))
          if (const auto *Call = dyn_cast<CallInst>(&Step);
              Call && Call->getCalledFunction() == Parameter->getParent())
            Sources.insert(Call->getArgOperand(Parameter->getArgNo()));
    } else if (const auto *Load = dyn_cast<LoadInst>(Node)) {
      Places Where = Subject.effects().ownOf(*Load).Reads;
      // A task stores to its frame only as it ends.
      erase_if(Where, [&](const Place &Bytes) { return Subject.isFrame(Bytes.Object); });
      for (const Access &Write : Writes)
        if (isa<StoreInst>(Write.Step) && Subject.effects().overlap(Where, Write.Where))
          Sources.insert(Write.Step->getOperand(0));
    } else if (match(Node, m_AddLike(m_Value(), m_Value()))) {
      const auto *Sum = cast<Instruction>(Node);
      Advances = true;
      Sources.insert(Sum->op_begin(), Sum->op_end());
    } else if (isa<PHINode, SelectInst, CastInst, FreezeInst>(Node)) {
      const auto *Step = cast<Instruction>(Node);
      Sources.insert(Step->op_begin() + int(isa<SelectInst>(Step)), Step->op_end());
    } else if (!isa<Constant>(Node)) {
      return false;
    }
  }
  return Advances;
}

bool StampFinder::isStamp(const Access &Read) const {
  const ICmpInst *Test = soleComparisonOf(*Read.Step);
  return Test && isCounter(comparandOf(*Test, *Read.Step));
}

bool StampFinder::holdsStamps(const Group &Candidate) const {
  auto Touches = [&](const Access &Each) {
    return Subject.effects().overlap(Candidate.Where, Each.Where);
  };
  return all_equal(map_range(Candidate.Loads, std::mem_fn(&Value::getType))) &&
         any_of(Writes, [&](const Access &Write) {
           return isa<StoreInst>(Write.Step) && Touches(Write) &&
                  isCounter(Write.Step->getOperand(0));
         });
}

DenseMap<const Instruction *, unsigned> StampFinder::run() const {
  std::vector<Group> Groups;
  for (const Access &Read : Reads) {
    if (!isStamp(Read))
      continue;
    Group Joined{Read.Where, {Read.Step}};
    std::erase_if(Groups, [&](const Group &Other) {
      if (!Subject.effects().overlap(Read.Where, Other.Where))
        return false;
      append_range(Joined.Where, Other.Where);
      append_range(Joined.Loads, Other.Loads);
      return true;
    });
    Groups.push_back(std::move(Joined));
  }
  DenseMap<const Instruction *, unsigned> Stamps;
  for (auto [Index, Each] : enumerate(Groups))
    if (holdsStamps(Each))
      for (const Instruction *Load : Each.Loads)
        Stamps[Load] = 1 + Index % SPECC_STAMP_GROUPS;
  return Stamps;
}

} // namespace

ICmpInst *soleComparisonOf(Instruction &Load) {
  Type *Loaded = Load.getType();
  if (!isa<LoadInst>(Load) || !cast<LoadInst>(Load).isSimple() || !Loaded->isIntegerTy() ||
      !is_contained({8U, 16U, 32U, 64U}, Loaded->getIntegerBitWidth()) ||
      getLoadStoreAlignment(&Load).value() < Loaded->getIntegerBitWidth() / 8 || !Load.hasOneUse())
    return nullptr;
  Instruction *Taker = Load.user_back();
  if (withoutExtension(Taker) == &Load && Taker->hasOneUse())
    Taker = Taker->user_back();
  auto *Test = dyn_cast<ICmpInst>(Taker);
  return Test && Test->isEquality() && Test->getParent() == Load.getParent() &&
                 none_of(make_range(Load.getIterator(), Test->getIterator()),
                         std::mem_fn(&Instruction::mayWriteToMemory))
             ? Test
             : nullptr;
}

Value *comparandOf(const ICmpInst &Test, const Instruction &Load) {
  return Test.getOperand(withoutExtension(Test.getOperand(0)) == &Load ? 1 : 0);
}

DenseMap<const Instruction *, unsigned> findStamps(const Region &Subject) {
  return Subject.loop().Stages.empty() ? StampFinder(Subject).run()
                                       : DenseMap<const Instruction *, unsigned>();
}

} // namespace specc
