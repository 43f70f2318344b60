#include "Analysis/Reductions.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace specc {
namespace {

/// The values that flow from loads of one address to stores of it.
class Web {
public:
  Web(LoadInst &Start, const DominatorTree &Dominators)
      : Pointer(Start.getPointerOperand()), Dominators(Dominators) {
    Members.insert(&Start);
  }

  /// SPECC_NO_FOLD unless every member is accounted for.
  specc_fold classify();

  SetVector<Instruction *> Members;
  /// Of two members. They do not depend on where a sum began.
  SetVector<Instruction *> Differences;

private:
  bool has(const Value *Node) const {
    const auto *Step = dyn_cast<Instruction>(Node);
    return Step && Members.contains(const_cast<Instruction *>(Step));
  }
  bool isLoad(const Value *Node) const {
    return isa<LoadInst>(Node) && cast<LoadInst>(Node)->getPointerOperand() == Pointer;
  }
  bool isDifference(const Instruction &Step) const {
    return Step.getOpcode() == Instruction::Sub &&
           all_of(Step.operands(),
                  [&](const Value *Operand) { return has(Operand) || isLoad(Operand); });
  }
  void addLoadsOf(Instruction &Step) {
    for (Value *Operand : Step.operands())
      if (isLoad(Operand))
        Members.insert(cast<Instruction>(Operand));
  }
  bool grow();
  /// Nothing if the member is out of place, SPECC_NO_FOLD if it only passes a value on.
  std::optional<specc_fold> roleOf(Instruction &Member) const;
  std::optional<specc_fold> roleOfSelect(SelectInst &Choice) const;
  std::optional<specc_fold> roleOfIntrinsic(IntrinsicInst &Call) const;

  Value *Pointer;
  const DominatorTree &Dominators;
};

bool Web::grow() {
  constexpr size_t MostMembers = 64;
  for (size_t Next = 0; Next < Members.size(); ++Next) {
    Instruction *Member = Members[Next];
    for (User *Taker : Member->users())
      if (auto *Step = cast<Instruction>(Taker); !isDifference(*Step))
        Members.insert(Step);
      else if (Differences.insert(Step))
        addLoadsOf(*Step);
    if (isa<PHINode, SelectInst>(Member))
      addLoadsOf(*Member);
    if (Members.size() > MostMembers)
      return false;
  }
  return true;
}

std::optional<specc_fold> Web::roleOfSelect(SelectInst &Choice) const {
  if (!has(Choice.getCondition()))
    return has(Choice.getTrueValue()) && has(Choice.getFalseValue()) ? std::optional(SPECC_NO_FOLD)
                                                                     : std::nullopt;
  // Only `x > m ? x : m` keeps the first of equals and passes over NaN.
  FCmpInst::Predicate Order{};
  Value *Candidate = Choice.getTrueValue();
  Value *Bound = Choice.getFalseValue();
  auto *Test = dyn_cast<FCmpInst>(Choice.getCondition());
  if (!Test || has(Candidate) || !has(Bound))
    return std::nullopt;
  if (match(Test, m_FCmp(Order, m_Specific(Bound), m_Specific(Candidate))))
    Order = FCmpInst::getSwappedPredicate(Order);
  else if (!match(Test, m_FCmp(Order, m_Specific(Candidate), m_Specific(Bound))))
    return std::nullopt;
  if (Order != FCmpInst::FCMP_OGT && Order != FCmpInst::FCMP_OLT)
    return std::nullopt;
  return Order == FCmpInst::FCMP_OGT ? SPECC_FLOAT_MAX : SPECC_FLOAT_MIN;
}

std::optional<specc_fold> Web::roleOfIntrinsic(IntrinsicInst &Call) const {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::smin:
    return SPECC_SIGNED_MIN;
  case Intrinsic::smax:
    return SPECC_SIGNED_MAX;
  case Intrinsic::umin:
    return SPECC_UNSIGNED_MIN;
  case Intrinsic::umax:
    return SPECC_UNSIGNED_MAX;
  case Intrinsic::maxnum:
    // `fmax` may return either of two zeros, and `fabs` yields only one.
    if (all_of(Call.args(),
               [&](Value *Given) { return has(Given) || match(Given, m_FAbs(m_Value())); }))
      return SPECC_FLOAT_MAX;
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<specc_fold> Web::roleOf(Instruction &Member) const {
  auto If = [](bool Holds, specc_fold Role) { return Holds ? std::optional(Role) : std::nullopt; };
  switch (Member.getOpcode()) {
  case Instruction::Load:
  case Instruction::Store:
    return If(getLoadStorePointerOperand(&Member) == Pointer && !has(Pointer) &&
                  !Member.isVolatile() && !Member.isAtomic(),
              SPECC_NO_FOLD);
  case Instruction::PHI: {
    // Or the value could be stored through a later instance of the pointer.
    auto *Address = dyn_cast<Instruction>(Pointer);
    return If(
        all_of(Member.operands(),
               [&](Value *Operand) { return has(Operand) || isa<UndefValue>(Operand); }) &&
            (!Address || Dominators.properlyDominates(Address->getParent(), Member.getParent())),
        SPECC_NO_FOLD);
  }
  case Instruction::Select:
    return roleOfSelect(cast<SelectInst>(Member));
  case Instruction::FCmp:
    return If(all_of(Member.users(),
                     [&](User *Taker) {
                       return isa<SelectInst>(Taker) && Taker->getOperand(0) == &Member;
                     }),
              SPECC_NO_FOLD);
  case Instruction::Add:
    return If(has(Member.getOperand(0)) != has(Member.getOperand(1)), SPECC_SUM);
  case Instruction::Sub:
    return If(!has(Member.getOperand(1)), SPECC_SUM);
  default:
    return isa<IntrinsicInst>(Member) ? roleOfIntrinsic(cast<IntrinsicInst>(Member)) : std::nullopt;
  }
}

specc_fold Web::classify() {
  if (!grow() || (Differences.empty() && none_of(Members, IsaPred<StoreInst>)))
    return SPECC_NO_FOLD;
  specc_fold Kind = Differences.empty() ? SPECC_NO_FOLD : SPECC_SUM;
  for (Instruction *Member : Members) {
    std::optional<specc_fold> Role = roleOf(*Member);
    if (!Role || (*Role != SPECC_NO_FOLD && Kind != SPECC_NO_FOLD && *Role != Kind))
      return SPECC_NO_FOLD;
    if (*Role != SPECC_NO_FOLD)
      Kind = *Role;
  }
  return Kind;
}

} // namespace

DenseMap<const Instruction *, specc_fold> findReductions(Function &Code,
                                                         const DominatorTree &Dominators) {
  DenseMap<const Instruction *, specc_fold> Reductions;
  for (Instruction &Step : instructions(Code)) {
    Type *Loaded = Step.getType();
    if (!isa<LoadInst>(Step) || Reductions.contains(&Step) ||
        !(Loaded->isIntegerTy(32) || Loaded->isIntegerTy(64) || Loaded->isFloatTy() ||
          Loaded->isDoubleTy()))
      continue;
    Web Flow(cast<LoadInst>(Step), Dominators);
    specc_fold Kind = Flow.classify();
    // Two webs meet where a variable is added to itself, and then its value does matter.
    if (Kind == SPECC_NO_FOLD || any_of(Flow.Members, [&](const Instruction *Member) {
          return Reductions.contains(Member);
        }))
      continue;
    for (Instruction *Member : concat<Instruction *const>(Flow.Members, Flow.Differences)) {
      if (isa<LoadInst, StoreInst>(Member))
        Reductions[Member] = Kind;
      else if (Kind == SPECC_SUM)
        Member->dropPoisonGeneratingFlags();
    }
  }
  return Reductions;
}

} // namespace specc
