#include "Emit/Statements.h"

#include "Emit/Nesting.h"
#include "Emit/Variables.h"
#include "Rewrite/Sources.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ProfDataUtils.h>

using namespace llvm;

namespace specc {
namespace {

struct Line {
  std::string Text;
  const DILocation *Where = nullptr;
  unsigned Depth = 0;
  /// The line is this block's label, which is printed if a `goto` names it.
  const BasicBlock *Label = nullptr;
};

struct Statements {
  std::vector<Line> Lines;
  /// Whether control can reach their end.
  bool RunsOn = true;

  void add(std::string Text, const Instruction *Origin = nullptr) {
    Lines.push_back({std::move(Text), Origin ? Origin->getDebugLoc().get() : nullptr});
    RunsOn = true;
  }
  void leave(std::string Text, const Instruction *Origin = nullptr) {
    add(std::move(Text), Origin);
    RunsOn = false;
  }
  void append(Statements More, unsigned Indent = 0) {
    for (Line &Each : More.Lines)
      Lines.emplace_back(std::move(Each)).Depth += Indent;
    RunsOn = More.RunsOn;
  }
};

/// Only for a few plain statements from the line of `Origin`.
std::optional<std::string> onOneLine(const Statements &Few, const Instruction &Origin) {
  constexpr size_t Longest = 56;
  const DILocation *Home = Origin.getDebugLoc().get();
  std::string Text;
  for (const Line &Each : Few.Lines) {
    if (!Each.Text.ends_with(';') || Each.Text.starts_with("if ") ||
        (Each.Where && Home && Each.Where->getLine() != 0 &&
         Each.Where->getLine() != Home->getLine()))
      return std::nullopt;
    Text += Each.Text + " ";
  }
  if (Few.Lines.size() == 1)
    return Few.Lines.front().Text;
  return Text.size() <= Longest ? std::optional("{ " + Text + "}") : std::nullopt;
}

/// The blocks that control reaches with no `goto`.
struct Exits {
  const BasicBlock *AtEnd = nullptr;
  const BasicBlock *OnBreak = nullptr;
  const BasicBlock *OnContinue = nullptr;
};

class BodyPrinter {
public:
  BodyPrinter(const Function &Code, FileScope &File)
      : Code(Code), File(File), Values(File, Code.getDataLayout()), Variables(Code, File, Values),
        Shape(Code) {
    Values.RoundsAsItRuns = Code.hasFnAttribute(Attribute::StrictFP);
  }

  std::string print();

private:
  /// A block with all that it dominates.
  Statements tree(const BasicBlock &Part, Exits Ways);
  /// `First` runs on to the first of the blocks, and each of them to the next.
  Statements followedBy(const Nesting::Blocks &Parts, Exits Ways,
                        function_ref<Statements(Exits)> First);
  Statements block(const BasicBlock &Part, Exits Ways);
  void addStatement(const Instruction &Step, Statements &Made);
  void addAllocation(const AllocaInst &Slot, Statements &Made);
  Statements terminator(const Instruction &Last, Exits Ways);
  Statements branch(const BranchInst &Last, Exits Ways);
  Statements cases(const SwitchInst &Last, Exits Ways);
  Statements edge(const BasicBlock &From, const BasicBlock &To, Exits Ways);
  Statements assignPhis(const BasicBlock &From, const BasicBlock &To);
  std::string render(const Statements &Body);

  const Function &Code;
  FileScope &File;
  ValuePrinter Values;
  LocalVariables Variables;
  Nesting Shape;
  DenseSet<const BasicBlock *> Targets;
  DenseSet<const BasicBlock *> Begun;
};

Statements BodyPrinter::followedBy(const Nesting::Blocks &Parts, Exits Ways,
                                   function_ref<Statements(Exits)> First) {
  auto Before = [&](size_t Index) {
    return Exits{Index < Parts.size() ? Parts[Index] : Ways.AtEnd, Ways.OnBreak, Ways.OnContinue};
  };
  Statements Made = First(Before(0));
  for (auto [Index, Part] : enumerate(Parts))
    Made.append(tree(*Part, Before(Index + 1)));
  return Made;
}

Statements BodyPrinter::tree(const BasicBlock &Part, Exits Ways) {
  auto Inside = [&](Exits Inner) {
    return followedBy(Shape.AfterBlock.lookup(&Part), Inner,
                      [&](Exits Last) { return block(Part, Last); });
  };
  Statements Made;
  bool IsLoop = Shape.LoopHeaders.contains(&Part);
  if (IsLoop || !Shape.InBranch.contains(&Part))
    Made.Lines.push_back({.Label = &Part});
  if (!IsLoop) {
    Made.append(Inside(Ways));
    return Made;
  }
  Made.append(followedBy(Shape.AfterLoop.lookup(&Part), Ways, [&](Exits Outer) {
    Statements Loop;
    Loop.add("for (;;) {");
    Loop.append(Inside({&Part, Outer.AtEnd, &Part}), 1);
    Loop.add("}");
    return Loop;
  }));
  return Made;
}

/// The room of a variable-length array lasts to the function's end here, so it is used again.
void BodyPrinter::addAllocation(const AllocaInst &Slot, Statements &Made) {
  std::string Size =
      infix(Values.of(*Slot.getArraySize()).as("unsigned long"), "*",
            {std::to_string(Code.getDataLayout().getTypeAllocSize(Slot.getAllocatedType()))}, "")
          .Text;
  std::string Name = Values.of(Slot).Text;
  if (!Slot.getName().starts_with("vla"))
    return Made.add(
        fmt::format("{} = SPECC_ALLOCATE({}, {});", Name, Size, Slot.getAlign().value()), &Slot);
  std::string Room = Variables.declare("room", "void *", "0");
  Made.add(fmt::format("{} = SPECC_REALLOCATE({}, {}, {}, {});", Name, Room,
                       Variables.declare("room_size", "unsigned long", "0"), Size,
                       Slot.getAlign().value()),
           &Slot);
}

void BodyPrinter::addStatement(const Instruction &Step, Statements &Made) {
  if (const auto *Slot = dyn_cast<AllocaInst>(&Step)) {
    if (!Slot->isStaticAlloca())
      addAllocation(*Slot, Made);
    return;
  }
  Expression Computed = Values.compute(cast<Operator>(Step));
  if (auto Found = Values.Variables.find(&Step); Found != Values.Variables.end())
    Made.add(fmt::format("{} = {};", Found->second.Text, Computed.givenTo(Found->second.Type)),
             &Step);
  else if (Step.getType()->isVoidTy() ||
           (isa<CallInst>(Step) && !isa<IntrinsicInst>(Step) &&
            Computed.Level == Precedence::Postfix && !Computed.Text.starts_with("SPECC_")))
    Made.add(Computed.Text + ";", &Step);
  else
    Made.add(Computed.as("void").Text + ";", &Step);
}

Statements BodyPrinter::block(const BasicBlock &Part, Exits Ways) {
  Statements Made;
  for (const Instruction &Step : Part)
    if (Variables.isStatement(Step) && !isa<PHINode>(Step) && !Step.isTerminator())
      addStatement(Step, Made);
  Made.append(terminator(*Part.getTerminator(), Ways));
  return Made;
}

/// Phis take their values all at once, so none is assigned while another still needs it.
Statements BodyPrinter::assignPhis(const BasicBlock &From, const BasicBlock &To) {
  std::vector<const PHINode *> Waiting;
  for (const PHINode &Phi : To.phis())
    if (Variables.isStatement(Phi) && Phi.getIncomingValueForBlock(&From) != &Phi)
      Waiting.push_back(&Phi);
  Statements Made;
  Statements Deferred;
  while (!Waiting.empty()) {
    auto Next = find_if(Waiting, [&](const PHINode *Each) {
      return none_of(Waiting, [&](const PHINode *Other) {
        return Other != Each && Variables.reads(*Other->getIncomingValueForBlock(&From), *Each);
      });
    });
    bool IsCycle = Next == Waiting.end();
    const PHINode &Phi = **(IsCycle ? Waiting.begin() : Next);
    std::erase(Waiting, &Phi);
    const Value &Given = *Phi.getIncomingValueForBlock(&From);
    Expression Variable = Values.of(Phi);
    std::string Name = Variable.Text;
    if (IsCycle) {
      Name = Variables.declare(Variable.Text + "_next", Variable.Type);
      Deferred.add(fmt::format("{} = {};", Variable.Text, Name));
    }
    Made.add(fmt::format("{} = {};", Name, Values.bare(Given).givenTo(Variable.Type)),
             Values.Variables.contains(&Given) || !isa<Instruction>(Given)
                 ? From.getTerminator()
                 : cast<Instruction>(&Given));
  }
  Made.append(std::move(Deferred));
  return Made;
}

Statements BodyPrinter::edge(const BasicBlock &From, const BasicBlock &To, Exits Ways) {
  Statements Made = assignPhis(From, To);
  // Any later edge to it comes from inside its loop.
  if (Shape.InBranch.contains(&To) && Begun.insert(&To).second) {
    Made.append(tree(To, Ways));
  } else if (&To == Ways.AtEnd) {
    return Made;
  } else if (&To == Ways.OnBreak) {
    Made.leave("break;");
  } else if (&To == Ways.OnContinue) {
    Made.leave("continue;");
  } else {
    Targets.insert(&To);
    Made.leave(fmt::format("goto {};", Variables.label(To)));
  }
  return Made;
}

Statements BodyPrinter::branch(const BranchInst &Last, Exits Ways) {
  constexpr uint64_t Odds = 1000;
  if (Last.isUnconditional() || Last.getSuccessor(0) == Last.getSuccessor(1))
    return edge(*Last.getParent(), *Last.getSuccessor(0), Ways);
  Statements Then = edge(*Last.getParent(), *Last.getSuccessor(0), Ways);
  Statements Else = edge(*Last.getParent(), *Last.getSuccessor(1), Ways);
  // A branch that leaves comes first, and needs no `else`.
  auto Rank = [](const Statements &Each) {
    return std::tuple(Each.RunsOn, Each.Lines.empty(), Each.RunsOn ? 0 : Each.Lines.size());
  };
  bool Swaps = Rank(Else) < Rank(Then);
  uint64_t ThenWeight = 1;
  uint64_t ElseWeight = 1;
  extractBranchWeights(Last, ThenWeight, ElseWeight);
  if (Swaps) {
    std::swap(Then, Else);
    std::swap(ThenWeight, ElseWeight);
  }
  std::string Test = Values.condition(*Last.getCondition(), Swaps).Text;
  if (std::max(ThenWeight, ElseWeight) >= Odds * std::min(ThenWeight, ElseWeight))
    Test = fmt::format("SPECC_{}({})", ThenWeight < ElseWeight ? "SELDOM" : "MOSTLY", Test);

  Statements Made;
  bool HasElse = Then.RunsOn && !Else.Lines.empty();
  std::optional<std::string> Short = onOneLine(Then, Last);
  if (!HasElse && Short) {
    Made.add(fmt::format("if ({}) {}", Test, *Short), &Last);
  } else if (std::optional<std::string> Other = onOneLine(Else, Last); Short && Other) {
    Made.add(fmt::format("if ({}) {} else {}", Test, *Short, *Other), &Last);
    return Made;
  } else {
    Made.add(fmt::format("if ({}) {{", Test), &Last);
    Made.append(std::move(Then), 1);
    if (HasElse) {
      Made.add("} else {");
      Made.append(std::exchange(Else, {}), 1);
    }
    Made.add("}");
  }
  Made.append(std::move(Else));
  return Made;
}

Statements BodyPrinter::cases(const SwitchInst &Last, Exits Ways) {
  MapVector<const BasicBlock *, std::vector<std::string>> Labels;
  for (const auto &Each : Last.cases())
    Labels[Each.getCaseSuccessor()].push_back(
        fmt::format("case {}:", Values.bare(*Each.getCaseValue()).Text));
  Labels[Last.getDefaultDest()].emplace_back("default:");
  Statements Made;
  Made.add(fmt::format("switch ({}) {{", Values.of(*Last.getCondition()).Text), &Last);
  for (const auto &[To, Texts] : Labels) {
    for (const std::string &Text : Texts)
      Made.add(Text);
    Statements Case = edge(*Last.getParent(), *To, {Ways.AtEnd, Ways.AtEnd, Ways.OnContinue});
    if (Case.RunsOn)
      Case.add("break;");
    Made.append(std::move(Case), 1);
  }
  Made.add("}");
  return Made;
}

Statements BodyPrinter::terminator(const Instruction &Last, Exits Ways) {
  if (const auto *Jump = dyn_cast<BranchInst>(&Last))
    return branch(*Jump, Ways);
  if (const auto *Switch = dyn_cast<SwitchInst>(&Last))
    return cases(*Switch, Ways);
  Statements Made;
  if (const auto *Return = dyn_cast<ReturnInst>(&Last)) {
    // The caller gets back the address that it gave for a struct.
    const Value *Result = Code.hasStructRetAttr() ? Code.getArg(0) : Return->getReturnValue();
    Made.leave(Result ? fmt::format("return {};",
                                    Values.bare(*Result).givenTo(File.signatureOf(Code).Result))
                      : "return;",
               &Last);
    return Made;
  }
  if (!isa<UnreachableInst>(Last))
    File.refuse(isa<IndirectBrInst, CallBrInst>(Last) ? "a computed goto" : "an exception handler");
  Made.leave("__builtin_unreachable();");
  return Made;
}

/// Statements from one line of the source share a line, or each has its own `#line`.
std::string BodyPrinter::render(const Statements &Body) {
  constexpr size_t Width = 100;
  std::string Text;
  const DISubprogram *Home = Code.getSubprogram();
  StringRef CurrentFile;
  unsigned Current = 0;
  size_t LineBegins = 0;
  auto Begin = [&](StringRef InFile, unsigned Number, unsigned Depth) {
    if (Number != 0 && (InFile != CurrentFile || Number != Current + 1)) {
      Text +=
          fmt::format("\n#line {}{}", Number, InFile == CurrentFile ? "" : " " + quoteForC(InFile));
      CurrentFile = InFile;
    }
    Current = Number != 0 ? Number : Current + 1;
    LineBegins = Text.size();
    Text += "\n" + std::string(2 * Depth, ' ');
  };

  Begin(Home ? Home->getFilename() : "", Home ? Home->getLine() : 0, 0);
  Text += File.signatureOf(Code).declare(File.calleeName(Code), Variables.Parameters) + " {";
  std::vector<std::string> Declarations = Variables.declarations();
  if (Values.RoundsAsItRuns)
    Declarations.insert(Declarations.begin(), "SPECC_ROUNDS_AS_IT_RUNS");
  for (const std::string &Each : Declarations) {
    Begin("", 0, 1);
    Text += Each;
  }
  const Line *Before = nullptr;
  for (const Line &Each : Body.Lines) {
    if (Each.Label && !Targets.contains(Each.Label))
      continue;
    StringRef InFile = Each.Where ? Each.Where->getFilename() : "";
    unsigned Number = Each.Where ? Each.Where->getLine() : 0;
    if (Before && Before->Where && Before->Depth == Each.Depth && Before->Text.ends_with(';') &&
        !Before->Text.starts_with("if ") && !Each.Text.ends_with('{') && Number == Current &&
        InFile == CurrentFile && Text.size() - LineBegins + Each.Text.size() < Width)
      Text += ' ';
    else
      Begin(InFile, Number, Each.Label ? Each.Depth : Each.Depth + 1);
    Text += Each.Label ? Variables.label(*Each.Label) + ":;" : Each.Text;
    Before = &Each;
  }
  return Text + "\n}\n";
}

std::string BodyPrinter::print() { return render(tree(Code.getEntryBlock(), {})); }

} // namespace

std::string printDefinition(const Function &Code, FileScope &File) {
  return BodyPrinter(Code, File).print();
}

} // namespace specc
