#include "Driver/Source/Derivation.h"

#include "Analysis/PointsTo.h"
#include "Driver/Pipeline.h"
#include "Driver/Source/MasterText.h"
#include "Emit/Comments.h"
#include "Emit/Print.h"
#include "Outline/TaskBody.h"
#include "Versions/Unhooked.h"

#include <fmt/format.h>
#include <llvm/ADT/SCCIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/GlobalStatus.h>

using namespace llvm;

namespace specc {
namespace {

/// Attributes, which copies of a function inherit.
constexpr StringRef UnitMark = "specc-unit";
constexpr StringRef NameMark = "specc-name";
constexpr StringRef StaticMark = "specc-static";
/// The name that the function had before the optimizer ran.
constexpr StringRef RootMark = "specc-root";
constexpr StringRef Unprintable = ", which cannot be printed as C";

/// A function or a variable of the user's.
struct Origin {
  size_t Unit = 0;
  /// As in its own unit's module.
  std::string Name;

  /// The function of a static variable. Its name is empty for anything else.
  Origin owner() const {
    size_t Dot = Name.find('.');
    return {Unit, Name.substr(0, Dot == std::string::npos ? 0 : Dot)};
  }
  auto operator<=>(const Origin &) const = default;
};

AttributeSet marksOf(const GlobalValue &Symbol) {
  if (const auto *Code = dyn_cast<Function>(&Symbol))
    return Code->getAttributes().getFnAttrs();
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  return Variable ? Variable->getAttributes() : AttributeSet();
}

Origin originOf(const GlobalValue &Symbol) {
  Origin Found{0, marksOf(Symbol).getAttribute(NameMark).getValueAsString().str()};
  marksOf(Symbol).getAttribute(UnitMark).getValueAsString().getAsInteger(10, Found.Unit);
  return Found;
}

std::string rootOf(const Function &Code) {
  return Code.getFnAttribute(RootMark).getValueAsString().str();
}

bool isDerived(const GlobalValue &Symbol) { return Symbol.getName().starts_with("specc_"); }

std::string explain(const Refusal &Why) {
  return Why.Why == Reason::OptimizerDecides && Why.Detail.ends_with(Unprintable)
             ? "it " + Why.Detail
             : Why.text();
}

/// Whether a loop's task may return SPECC_FINISHED.
bool mayFinish(const Function &Native) {
  SetVector<const Value *> Results;
  for (const BasicBlock &Part : Native)
    if (const auto *Return = dyn_cast<ReturnInst>(Part.getTerminator()))
      Results.insert(Return->getReturnValue());
  for (size_t Next = 0; Next < Results.size(); ++Next)
    if (const auto *Phi = dyn_cast<PHINode>(Results[Next]))
      Results.insert(Phi->op_begin(), Phi->op_end());
    else if (const auto *Code = dyn_cast<ConstantInt>(Results[Next]);
             !Code || Code->equalsInt(SPECC_FINISHED))
      return true;
  return false;
}

/// What earlier rounds have found.
struct Wishes {
  /// These hold blocks that the text cannot hook.
  std::set<Origin> ForBlocks;
  /// The text of these must not run on behalf of printed code.
  std::set<Origin> ForSafety;
  /// Static variables of functions, which printed code uses and the text cannot share.
  std::set<Origin> Unshared;
  /// By their roots: functions that the optimizer makes unprintable, and what it puts in them.
  std::map<std::string, std::string> Spoilt;

  size_t size() const {
    return ForBlocks.size() + ForSafety.size() + Unshared.size() + Spoilt.size();
  }
};

class Round : public Onlooker {
public:
  Round(ArrayRef<Unit> Units, ArrayRef<Definitions> Readings, Wishes &Wanted)
      : Units(Units), Readings(Readings), Wanted(Wanted), Outlines(Units.size()) {
    for (const auto &[Source, Read] : zip_equal(Units, Readings))
      Texts.emplace_back(Source.Written, Read);
  }

  void compiled(size_t UnitIndex, FileOutline Outline, Module &Code) override;
  void merged(Module &Code) override;
  void staged(Module &Code) override;
  void lowered(Module &Code, const Program &Whole) override;

  DerivedSource Made;
  /// It counts only in the last round.
  std::optional<std::string> Failure;

private:
  struct Shared {
    Origin From;
    std::string Symbol;
    bool IsStatic = false;
  };

  const FunctionDefinition *definitionOf(const Origin &Function) const;
  bool canForward(const Function &Code) const;
  void chooseForwarded(Module &Code);
  void findBypassed(const Module &Code);
  void leaveToText(Function &Code, const std::string &Why);
  void leaveUsersToText(Value &Used, const std::string &Why);
  void findUnprintableIn(Module &Code);
  void pin(GlobalObject &Symbol);
  void placeHooks(const Module &Code, const Program &Whole);
  std::optional<std::string> symbolOf(const GlobalValue &Symbol) const;
  void share(const GlobalValue &Symbol);
  void wishForPointedTo(const Module &Code, const PrintedCode &Printed);

  ArrayRef<Unit> Units;
  ArrayRef<Definitions> Readings;
  Wishes &Wanted;
  std::vector<FileOutline> Outlines;
  std::vector<MasterText> Texts;
  /// What the text defines, by its name in the module.
  StringMap<Shared> InText;
  StringSet<> LeftToText;
  std::map<Origin, std::string> Forwarded;
  /// Their text never runs: they forward, or all their callers are of this kind.
  std::set<Origin> Bypassed;
  std::set<Origin> Recursive;
  std::map<unsigned, std::set<Origin>> Holders;
};

void Round::compiled(size_t UnitIndex, FileOutline Outline, Module &Code) {
  Outlines[UnitIndex] = std::move(Outline);
  for (GlobalObject &Each : Code.global_objects()) {
    if (Each.isDeclarationForLinker() || Each.hasPrivateLinkage() || Each.hasAppendingLinkage())
      continue;
    auto Mark = [&](StringRef Kind, StringRef Text) {
      if (auto *Body = dyn_cast<Function>(&Each))
        Body->addFnAttr(Kind, Text);
      else if (auto *Variable = dyn_cast<GlobalVariable>(&Each))
        Variable->addAttribute(Kind, Text);
    };
    Mark(UnitMark, std::to_string(UnitIndex));
    if (!isDerived(Each))
      Mark(NameMark, Each.getName());
    if (Each.hasLocalLinkage())
      Mark(StaticMark, "");
  }
}

const FunctionDefinition *Round::definitionOf(const Origin &Function) const {
  const auto &All = Readings[Function.Unit].Functions;
  auto Found = std::ranges::find(All, Function.Name, &FunctionDefinition::Name);
  return Found == All.end() ? nullptr : &*Found;
}

bool Round::canForward(const Function &Code) const {
  Origin From = originOf(Code);
  const FunctionDefinition *Defined = definitionOf(From);
  return Defined && Texts[From.Unit].canForward(*Defined) && Code.hasExactDefinition() &&
         !Code.hasFnAttribute(MasterOnlyMark);
}

/// Its name and its type then stay as they are, whatever the optimizer learns.
void Round::pin(GlobalObject &Symbol) {
  Origin From = originOf(Symbol);
  if (InText.contains(Symbol.getName()))
    return;
  bool IsStatic = marksOf(Symbol).hasAttribute(StaticMark);
  std::string Linked = From.Name;
  if (IsStatic) {
    std::ranges::replace(Linked, '.', '_');
    Linked = fmt::format("specc_static_{}_{}", InText.size(), Linked);
  }
  if (Symbol.hasLocalLinkage()) {
    if (isa<Function>(Symbol)) // It is not the library's function of that name.
      Symbol.setName(Symbol.getName() + ".own");
    Symbol.setLinkage(GlobalValue::ExternalLinkage);
  }
  InText[Symbol.getName()] = {From, Linked, IsStatic};
}

void Round::leaveToText(Function &Code, const std::string &Why) {
  if (Code.hasFnAttribute(MasterOnlyMark))
    return;
  Code.addFnAttr(MasterOnlyMark, Why);
  if (Code.hasFnAttribute(Attribute::AlwaysInline) || Code.hasAvailableExternallyLinkage()) {
    for (User *Taker : Code.users())
      if (auto *Call = dyn_cast<CallBase>(Taker))
        leaveToText(*Call->getFunction(), Why);
  } else if (!isDerived(Code) && !originOf(Code).Name.empty()) {
    Code.addFnAttr(Attribute::NoInline);
    pin(Code);
    LeftToText.insert(Code.getName());
  }
}

void Round::findUnprintableIn(Module &Code) {
  auto Obstacles = findUnprintable(Code);
  for (Function &Each : Code) {
    if (!Each.isDeclaration() && !Each.hasFnAttribute(RootMark))
      Each.addFnAttr(RootMark, Each.getName());
    if (auto Found = Wanted.Spoilt.find(rootOf(Each)); Found != Wanted.Spoilt.end())
      Obstacles.try_emplace(&Each, Found->second);
  }
  for (Function &Each : Code)
    if (auto Found = Obstacles.find(&Each); Found != Obstacles.end())
      leaveToText(Each, "uses " + Found->second + Unprintable.str());
}

/// Where a function that holds blocks cannot forward, those that call it do.
void Round::chooseForwarded(Module &Code) {
  auto Forward = [&](Function &Each, bool HoldsBlocks) {
    // Its copy must be the one that the analysis sees all callers reach.
    if (HoldsBlocks || reachesHook(Each))
      Each.addFnAttr(Attribute::NoInline);
    pin(Each);
    Forwarded[originOf(Each)] = Each.getName();
  };
  std::set<Origin> Starts = Wanted.ForBlocks;
  for (const GlobalVariable &Each : Code.globals())
    if (!Each.isConstant() && Wanted.Unshared.contains(originOf(Each)))
      Starts.insert(originOf(Each).owner());
  SetVector<Function *> Work;
  for (Function &Each : Code) {
    if (Starts.contains(originOf(Each)))
      Work.insert(&Each);
    if (!Wanted.ForSafety.contains(originOf(Each)))
      continue;
    if (canForward(Each))
      Forward(Each, false);
    else
      leaveToText(Each, "calls " + originOf(Each).Name + ", whose definition cannot be edited");
  }
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    Function &Each = *Work[Next];
    if (canForward(Each)) {
      Forward(Each, true);
    } else if (!Each.hasFnAttribute(MasterOnlyMark)) {
      for (User *Taker : Each.users())
        if (auto *Call = dyn_cast<CallBase>(Taker); Call && !isDerived(*Call->getFunction()))
          Work.insert(Call->getFunction());
    }
  }
}

void Round::findBypassed(const Module &Code) {
  std::vector<const Function *> Candidates;
  for (const Function &Each : Code)
    if (Forwarded.contains(originOf(Each)))
      Bypassed.insert(originOf(Each));
    else if (Each.hasLocalLinkage() && !originOf(Each).Name.empty()) // So it is only called.
      Bypassed.insert(originOf(*Candidates.emplace_back(&Each)));
  auto IsInText = [&](const User *Taker) {
    const auto *Call = dyn_cast<CallBase>(Taker);
    return !Call ||
           !(isDerived(*Call->getFunction()) || Bypassed.contains(originOf(*Call->getFunction())));
  };
  while (std::erase_if(Candidates, [&](const Function *Each) {
           return any_of(Each->users(), IsInText) && Bypassed.erase(originOf(*Each)) != 0;
         }) != 0)
    ;
}

void Round::leaveUsersToText(Value &Used, const std::string &Why) {
  for (User *Taker : Used.users())
    if (auto *Step = dyn_cast<Instruction>(Taker))
      leaveToText(*Step->getFunction(), Why);
    else if (!isa<GlobalValue>(Taker))
      leaveUsersToText(*Taker, Why);
}

void Round::merged(Module &Code) {
  bool HasUnnamed = any_of(Code.globals(), [](const GlobalVariable &Each) {
    return Each.getName().starts_with(".") && !Each.isConstant();
  });
  for (GlobalObject &Each : Code.global_objects()) {
    std::string Name = originOf(Each).Name;
    if (Name.empty() || Name.starts_with('.'))
      continue;
    if (Each.hasLocalLinkage()
            ? !marksOf(Each).hasAttribute(StaticMark)
            : isa<Function>(Each) && Each.hasHiddenVisibility() && Name != "main")
      Made.OwnNames.push_back(Name);
    // Clang finds this out for itself of a variable that stays static.
    auto *Variable = dyn_cast<GlobalVariable>(&Each);
    if (GlobalStatus Uses; Variable && Each.hasLocalLinkage() &&
                           !GlobalStatus::analyzeGlobal(Variable, Uses) &&
                           Uses.StoredType == GlobalStatus::NotStored &&
                           !(HasUnnamed && Variable->getInitializer()->needsRelocation()))
      Variable->setConstant(true);
    if (const auto *Body = dyn_cast<Function>(&Each);
        !Body || !Body->hasLocalLinkage() || Body->hasAddressTaken())
      pin(Each);
  }
  CallGraph Calls(Code);
  for (auto Cycle = scc_begin(&Calls); !Cycle.isAtEnd(); ++Cycle)
    for (const CallGraphNode *Each : *Cycle)
      if (Cycle.hasCycle() && Each->getFunction())
        Recursive.insert(originOf(*Each->getFunction()));
  findUnprintableIn(Code);
  chooseForwarded(Code);
  findBypassed(Code);
  for (GlobalVariable &Each : Code.globals())
    if (Origin From = originOf(Each);
        !Each.isConstant() && Wanted.Unshared.contains(From) && !Bypassed.contains(From.owner()))
      leaveUsersToText(Each, "uses the variable " + From.Name + Unprintable.str());
}

void Round::staged(Module &Code) {
  for (const Function &Each : Code)
    for (const Instruction &Step : instructions(Each))
      if (std::optional<unsigned> Id = enteredBlock(Step); Id && !isDerived(Each))
        Holders[*Id].insert(originOf(Each));
  findUnprintableIn(Code);
}

void Round::placeHooks(const Module &Code, const Program &Whole) {
  for (const Block &Sequence : Whole.Sequences) {
    std::pair Place(Sequence.Begin.Line, Sequence.Begin.Column);
    if (Sequence.Refused) {
      Made.LostSequences.emplace(Place, explain(*Sequence.Refused));
      continue;
    }
    for (const Origin &Holder : Holders[Sequence.Id]) {
      Wanted.ForBlocks.insert(Holder);
      if (!Bypassed.contains(Holder) && definitionOf(Holder))
        Made.LostSequences.emplace(Place, "its function cannot hand its calls to a printed copy");
    }
  }
  for (const auto &[Index, File] : enumerate(Outlines))
    for (const LoopOutline &Loop : File.Loops) {
      const Block &Subject = Whole.Blocks[Loop.Block];
      Origin Holder{Index, Subject.Function};
      if (Subject.Refused) {
        Made.Losses[Loop.Block] = explain(*Subject.Refused);
        continue;
      }
      // The module has lost some hooks of a recursion, and of a loop that is short or dead in
      // places.
      bool IsEverywhere = !Recursive.contains(Holder) && !Subject.Unhooked;
      bool Finishes = mayFinish(*Code.getFunction(specc::symbolOf(Version::Native, Subject.Id)));
      if (Bypassed.contains(Holder) ||
          (IsEverywhere && Texts[Index].addHook(File, Loop, Whole, Finishes)))
        continue;
      if (Subject.Unhooked && Subject.ComparesTrips) {
        Made.Losses[Loop.Block] = "it is short where some callers reach it";
        continue;
      }
      Wanted.ForBlocks.insert(Holder);
      Made.Losses[Loop.Block] = "neither its text nor its function's can take a hook";
    }
}

std::optional<std::string> Round::symbolOf(const GlobalValue &Symbol) const {
  if (auto Found = InText.find(Symbol.getName()); Found != InText.end()) {
    // The static variables of a function whose text never runs are defined with its copy, and so
    // is a constant that the text cannot share.
    const auto &[From, Linked, IsStatic] = Found->second;
    if (const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
        Variable && (Bypassed.contains(From.owner()) ||
                     (Variable->isConstant() && Wanted.Unshared.contains(From))))
      return std::nullopt;
    return Linked;
  }
  if (Symbol.isDeclarationForLinker() || isa<GlobalAlias, GlobalIFunc>(Symbol))
    return GlobalValue::dropLLVMManglingEscape(Symbol.getName()).str();
  return std::nullopt;
}

void Round::share(const GlobalValue &Symbol) {
  auto Found = InText.find(Symbol.getName());
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  if (Found == InText.end()) {
    if (Variable ? !Variable->isConstant() && !originOf(Symbol).Name.empty()
                 : Symbol.hasLocalLinkage() && symbolOf(Symbol))
      Failure = fmt::format("C has no name for '{}' outside its file", Symbol.getName().str());
    return;
  }
  const auto &[From, Linked, IsStatic] = Found->second;
  if (!IsStatic || !symbolOf(Symbol))
    return;
  MasterText &Text = Texts[From.Unit];
  auto [Owner, Local] = StringRef(From.Name).split('.');
  if (Local.empty())
    return Text.share(From.Name, Symbol.isThreadLocal(), Linked);
  // Clang numbers a function's variables that have one name.
  auto Named = make_filter_range(Readings[From.Unit].Statics, [&](const LocalStatic &Each) {
    return StringRef(Each.Name).split('.') == std::pair(Owner, Local.split('.').first);
  });
  if (hasSingleElement(Named) && Text.share(*Named.begin(), Linked))
    return;
  Failure = fmt::format("C has no name for '{}' outside its function", From.Name);
  Wanted.Unshared.insert(From);
}

void Round::wishForPointedTo(const Module &Code, const PrintedCode &Printed) {
  DenseSet<const FunctionType *> Indirect;
  for (const Function *Each : make_first_range(Printed.Functions))
    for (const Instruction &Step : instructions(*Each))
      if (const auto *Call = dyn_cast<CallInst>(&Step); Call && Call->isIndirectCall())
        Indirect.insert(Call->getFunctionType());
  for (const Function &Each : Code)
    if (InText.contains(Each.getName()) && !LeftToText.contains(Each.getName()) &&
        !Each.isInterposable() && Each.hasAddressTaken() &&
        (Indirect.contains(Each.getFunctionType()) || is_contained(Printed.Mentioned, &Each)))
      Wanted.ForSafety.insert(originOf(Each));
}

void Round::lowered(Module &Code, const Program &Whole) {
  Made.Whole = Whole;
  placeHooks(Code, Whole);

  Homes Placed{[&](const GlobalValue &Symbol) { return symbolOf(Symbol); },
               [&](const Function &Callee) {
                 return LeftToText.contains(Callee.getName()) || Callee.isInterposable();
               }};
  std::vector<const Function *> Roots;
  for (const auto &[From, Name] : Forwarded) {
    std::string Symbol = fmt::format("specc_copy_{}_{}", From.Unit, From.Name);
    Texts[From.Unit].forward(*definitionOf(From), Symbol);
    Placed.Exported[Roots.emplace_back(Code.getFunction(Name))] = Symbol;
  }
  for (const Function &Each : Code)
    if (isDerived(Each) && !Each.isDeclaration() && !Each.hasLocalLinkage())
      Placed.Exported[Roots.emplace_back(&Each)] = Each.getName();
  Expected<PrintedCode> Printed = printAsC(Roots, Placed);
  if (!Printed) {
    Failure = toString(Printed.takeError()) + Unprintable.str();
    auto Obstacles = findUnprintable(Code);
    for (const Function &Each : Code)
      if (Obstacles.contains(&Each) && !Each.hasFnAttribute(MasterOnlyMark))
        Wanted.Spoilt.emplace(rootOf(Each), Obstacles[&Each]);
    return;
  }
  for (const GlobalValue *Each : Printed->Mentioned)
    share(*Each);
  wishForPointedTo(Code, *Printed);

  Made.Declarations = std::move(Printed->Declarations);
  Made.Versions.resize(Units.size());
  sortForReading(Printed->Functions);
  for (const auto &[Body, Text] : Printed->Functions)
    Made.Versions[originOf(*Body).Unit] += "\n" + commentOn(*Body, Whole) + Text;
  for (const MasterText &Each : Texts)
    Made.Masters.push_back(Each.text());
}

} // namespace

Expected<DerivedSource> deriveSource(ArrayRef<Unit> Units, const Linkage &Given,
                                     const Options &Command) {
  std::vector<Unit> Expanded = Units;
  std::vector<Definitions> Readings;
  for (Unit &Source : Expanded) {
    if (Error Problem = expandAndDescribe(Source).moveInto(Readings.emplace_back()))
      return Problem;
    Source.Flags.emplace_back("-g"); // For the variables' names.
  }
  for (Wishes Wanted;;) {
    size_t Before = Wanted.size();
    Round Attempt(Expanded, Readings, Wanted);
    if (Error Problem = deriveOnly(Expanded, Given, Command, Attempt))
      return Problem;
    if (Wanted.size() != Before)
      continue;
    if (Attempt.Failure)
      return make_error<Limitation>(*Attempt.Failure);
    std::erase_if(Attempt.Made.OwnNames,
                  [&](const std::string &Name) { return Given.ForeignNames.contains(Name); });
    return std::move(Attempt.Made);
  }
}

} // namespace specc
