#include "Emit/Variables.h"

#include <fmt/format.h>
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace specc {
namespace {

/// Of the macros in hooks and tasks.
bool isTemporary(StringRef Name) { return Name == "specc_value" || Name == "specc_answer"; }

/// As for a counter that the optimizer has widened.
bool onlyConverts(const DIExpression &Steps) {
  return all_of(Steps.expr_ops(), [](const DIExpression::ExprOperand &Each) {
    return Each.getOp() == dwarf::DW_OP_LLVM_convert || Each.getOp() == dwarf::DW_OP_stack_value;
  });
}

/// Empty if no variable of the source has just this value.
StringRef sourceNameOf(const Value &Given) {
  SmallVector<DbgVariableIntrinsic *> Old;
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(Old, const_cast<Value *>(&Given), &Records);
  const DbgVariableRecord *Best = nullptr;
  // The least inlined, and then the first declared.
  auto Rank = [](const DbgVariableRecord *Each) {
    return std::tuple(Each->getDebugLoc().getInlinedAt() != nullptr, Each->getVariable()->getLine(),
                      Each->getVariable()->getName());
  };
  for (const DbgVariableRecord *Each : Records)
    if (!Each->hasArgList() && onlyConverts(*Each->getExpression()) &&
        Each->getVariableLocationOp(0) == &Given && !isTemporary(Each->getVariable()->getName()) &&
        (!Best || Rank(Each) < Rank(Best)))
      Best = Each;
  return Best ? Best->getVariable()->getName() : "";
}

/// Clang's name for a value says what computed it, or which variable it came from.
StringRef stemOf(const Value &Given) {
  StringRef Name = isa<AllocaInst>(Given) ? "" : sourceNameOf(Given);
  if (const auto *Phi = dyn_cast<PHINode>(&Given))
    for (const Value *Each : Phi->incoming_values())
      if (Name.empty() && isa<Argument, Instruction>(Each))
        Name = sourceNameOf(*Each);
  if (!Name.empty())
    return Name;
  if (isa<GetElementPtrInst>(Given))
    return "at";
  return Given.getName().ltrim('.').split('.').first.rtrim("0123456789");
}

} // namespace

LocalVariables::LocalVariables(const Function &Code, FileScope &File, ValuePrinter &Values)
    : Code(Code), File(File), Values(Values) {
  findNeeded();
  FileScope::Signature Passed = File.signatureOf(Code);
  for (const auto &[Each, Type] : zip_equal(Code.args(), Passed.Parameters)) {
    const std::string &Name = Parameters.emplace_back(File.freshName(stemOf(Each), Names));
    Values.Variables[&Each] = Each.hasByValAttr()
                                  ? Expression{"(char *)&" + Name, "char *", Precedence::Unary}
                                  : Values.narrow({Name, Type}, Each.getType());
  }
  ReversePostOrderTraversal<const Function *> Order(&Code);
  DenseSet<const BasicBlock *> Seen;
  DenseSet<const BasicBlock *> Headers;
  for (const BasicBlock *Part : Order) {
    fold(*Part);
    if (any_of(predecessors(Part), [&](const BasicBlock *From) { return !Seen.contains(From); }))
      Headers.insert(Part);
    Seen.insert(Part);
  }
  // What a loop carries gets the plain name, so that a debugger finds it under that.
  for (bool Carried : {true, false})
    for (const BasicBlock *Part : Order)
      for (const Instruction &Step : *Part)
        if ((isa<AllocaInst>(Step) || (isa<PHINode>(Step) && Headers.contains(Part))) == Carried &&
            isStatement(Step) && Read.contains(&Step))
          addVariable(Step);
}

void LocalVariables::findNeeded() {
  std::vector<const Instruction *> Work;
  for (const BasicBlock *Part : depth_first(&Code))
    for (const Instruction &Step : *Part)
      if ((Step.isTerminator() || Step.mayHaveSideEffects()) && !isHint(Step))
        Work.push_back(&Step);
  // The place of the stack is not printed.
  std::erase_if(Work, [](const Instruction *Step) {
    return isa<IntrinsicInst>(Step) &&
           cast<IntrinsicInst>(Step)->getIntrinsicID() == Intrinsic::stacksave;
  });
  Needed.insert(Work.begin(), Work.end());
  while (!Work.empty()) {
    const Instruction *Step = Work.back();
    Work.pop_back();
    for (const Value *Given : Step->operand_values())
      if (const auto *Source = dyn_cast<Instruction>(Given)) {
        Read.insert(Source);
        if (Needed.insert(Source).second)
          Work.push_back(Source);
      }
  }
}

void LocalVariables::fold(const BasicBlock &Part) {
  constexpr unsigned DeepestExpression = 5;
  struct Place {
    /// How many effects follow the statement that it is a part of.
    unsigned Effects = 0;
    unsigned Depth = 0;
    /// C evaluates it on a condition.
    bool IsLazy = false;
  };
  DenseMap<const Instruction *, Place> Places;
  unsigned Effects = 0;
  for (const Instruction &Step : reverse(Part)) {
    if (!Needed.contains(&Step))
      continue;
    Effects += Step.mayHaveSideEffects() && !Step.isTerminator();
    Places[&Step] = {Effects};
    SmallVector<const Use *> Uses;
    for (const Use &Each : Step.uses())
      if (Needed.contains(cast<Instruction>(Each.getUser())))
        Uses.push_back(&Each);
    if (Uses.size() != 1 || Step.mayHaveSideEffects() || isa<PHINode, AllocaInst>(Step) ||
        (isa<CallInst>(Step) && !isa<IntrinsicInst>(Step)))
      continue;
    const auto &Taker = *cast<Instruction>(Uses.front()->getUser());
    const auto *Phi = dyn_cast<PHINode>(&Taker);
    StringRef Name = sourceNameOf(Step);
    if ((Phi ? Phi->getIncomingBlock(*Uses.front()) : Taker.getParent()) != &Part ||
        !printsOperandsOnce(Taker) || !(Name.empty() || (Phi && Name == sourceNameOf(*Phi))))
      continue;
    Place Inside = Places.lookup(Phi ? Part.getTerminator() : &Taker);
    Inside.Depth += !isa<CastInst, GetElementPtrInst, LoadInst>(Step);
    Inside.IsLazy |= isa<SelectInst>(Taker) && Uses.front()->getOperandNo() != 0;
    // A compiler could not turn such a choice back into one without a branch.
    bool MayTrap =
        Step.mayReadFromMemory() || Step.isIntDivRem() || Step.getType()->isFloatingPointTy();
    if (Inside.Depth > DeepestExpression || (MayTrap && Inside.IsLazy) ||
        (Step.mayReadFromMemory() && Inside.Effects != Effects))
      continue;
    Places[&Step] = Inside;
    Folded.insert(&Step);
  }
}

bool LocalVariables::reads(const Value &Given, const PHINode &Phi) const {
  const auto *Step = dyn_cast<Instruction>(&Given);
  return &Given == &Phi ||
         (Step && Folded.contains(Step) &&
          any_of(Step->operand_values(), [&](const Value *Each) { return reads(*Each, Phi); }));
}

std::string LocalVariables::declare(StringRef Wanted, const std::string &Type, StringRef Start) {
  std::string Name = File.freshName(Wanted, Names);
  StringRef Base = StringRef(Type).rtrim("* ");
  Declarators[Base.str()].push_back(
      (StringRef(Type).substr(Base.size()).ltrim() + Name + (Start.empty() ? "" : " = ") + Start)
          .str());
  return Name;
}

void LocalVariables::addStorage(const AllocaInst &Slot) {
  const DataLayout &Layout = Code.getDataLayout();
  Type *Element = innermostElement(Slot.getAllocatedType());
  if (!isPlainScalar(*Element))
    Element = Type::getInt8Ty(Code.getContext());
  std::string Type = Element->isIntegerTy(8) ? "char" : File.typeOf(Element);
  std::string Name = File.freshName(Slot.getName().split('.').first, Names);
  bool IsScalar = Element == Slot.getAllocatedType() && !Slot.isArrayAllocation();
  uint64_t Count = *Slot.getAllocationSize(Layout) / Layout.getTypeAllocSize(Element);
  bool IsOnlySet = all_of(Slot.users(), [&](const User *Taker) {
    return !isa<LoadInst, CallInst>(Taker) || isHint(*cast<Instruction>(Taker));
  });
  Storage.push_back(
      fmt::format("{}{}{}{};", IsOnlySet ? "SPECC_MAY_BE_UNREAD " : "", declaration(Type, Name),
                  IsScalar ? "" : fmt::format("[{}]", std::max<uint64_t>(Count, 1)),
                  Slot.getAlign() > Layout.getABITypeAlign(Element)
                      ? fmt::format(" __attribute__((aligned({})))", Slot.getAlign().value())
                      : ""));
  Values.Variables[&Slot] = IsScalar
                                ? Expression{"&" + Name, pointerTo(Type), Precedence::Unary, Name}
                                : Expression{Name, pointerTo(Type)};
}

void LocalVariables::addVariable(const Instruction &Step) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&Step); Slot && Slot->isStaticAlloca())
    return addStorage(*Slot);
  std::string Type = File.typeOf(Step);
  Values.Variables[&Step] = {declare(stemOf(Step), Type), Type};
}

std::string LocalVariables::label(const BasicBlock &Part) {
  auto [Known, IsNew] = Labels.try_emplace(&Part);
  if (IsNew)
    Known->second = File.freshName(Part.getName().take_front(24).rtrim(".0123456789"), LabelNames);
  return Known->second;
}

std::vector<std::string> LocalVariables::declarations() const {
  constexpr size_t Width = 96;
  std::vector<std::string> Lines = Storage;
  for (const auto &[Type, All] : Declarators)
    for (const auto &[Index, Each] : enumerate(All)) {
      if (Index == 0 || Lines.back().size() + Each.size() > Width)
        Lines.push_back(Type);
      else
        Lines.back().back() = ',';
      Lines.back() += " " + Each + ";";
    }
  return Lines;
}

} // namespace specc
