#include "Analysis/Blocks.h"

#include "Analysis/Frames.h"
#include "Analysis/LoopShape.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace specc {
namespace {

/// In innermost iterations. Below this, a hook costs more than it can gain.
constexpr double SmallestFixedWork = 200;
/// Inside another loop, where the hook would also hinder unrolling.
constexpr double SmallestNestedWork = 20'000;
/// A loop with less in each iteration is as sensitive as an innermost one.
constexpr double LightIteration = 32;
/// Each level of a nest copies the text of those inside it.
constexpr unsigned DeepestNest = 8;
/// The optimizer's time grows steeply with the depth of each copy.
constexpr unsigned DeepestCopy = 24;
constexpr size_t LongestLoopText = 200'000;

bool isFrameBound(StringRef Callee) {
  return Callee.contains("alloca") || Callee.ends_with("frame_address") ||
         Callee.ends_with("return_address") || Callee.ends_with("va_start");
}

/// What keeps a statement from moving to another function.
std::optional<Refusal> findObstacle(const Syntax &Source, const Stmt *Loop) {
  Span Whole = Source.spanOf(Loop);
  std::optional<Refusal> Found;
  llvm::DenseSet<const Stmt *> OwnCases;
  walk(Loop, [&](const Stmt *Node) {
    if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
      for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        OwnCases.insert(Case);
    if (isa<SwitchCase>(Node) && !OwnCases.contains(Node))
      Found = {Reason::CaseLabel, ""};
    if (const auto *Asm = dyn_cast<GCCAsmStmt>(Node);
        isa<IndirectGotoStmt, AddrLabelExpr>(Node) || (Asm && Asm->isAsmGoto()))
      Found = {Reason::ComputedGoto, ""};
    if (const auto *Builtin = dyn_cast<SourceLocExpr>(Node))
      Found = {Reason::FrameBound, Builtin->getBuiltinStr().str()};
    if (const auto *Call = dyn_cast<CallExpr>(Node))
      if (const FunctionDecl *Callee = Call->getDirectCallee();
          Callee && Callee->getBuiltinID() != 0 && isFrameBound(Callee->getName()))
        Found = {Reason::FrameBound, Callee->getName().str()};
    if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
      for (const Decl *Declared : Declaration->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Declared);
            Variable && Variable->isStaticLocal() &&
            !Variable->getType().isConstant(Source.context()))
          Found = {Reason::StaticLocal, Variable->getName().str()};
    return !Found;
  });
  if (Whole.End - Whole.Begin > LongestLoopText)
    return Refusal{Reason::OverBudget, ""};
  return Found;
}

/// Whether more than `Limit` loops lie inside one another in the statement.
bool nestsDeeper(const Stmt *Root, unsigned Limit) {
  bool Found = false;
  walk(Root, [&](const Stmt *Node) {
    if (Node == Root || !isa<ForStmt, WhileStmt, DoStmt>(Node))
      return true;
    Found = Found || Limit == 1 || nestsDeeper(Node, Limit - 1);
    return false;
  });
  return Found;
}

/// A `break` there would leave another loop than it does in a task.
bool hasJumpInHeader(const LoopParts &Loop) {
  bool Found = false;
  for (const Stmt *Part :
       std::initializer_list<const Stmt *>{Loop.Init, Loop.Condition, Loop.Increment})
    walk(Part, [&](const Stmt *Node) {
      return !(Found |= isa<BreakStmt, ContinueStmt, ForStmt, WhileStmt, DoStmt>(Node));
    });
  return Found;
}

class FunctionScanner {
public:
  FunctionScanner(const Syntax &Source, const FunctionDecl &Function, Program &Whole,
                  FileOutline &File, std::optional<Refusal> ForFile)
      : Source(Source), Function(Function), Whole(Whole), File(File),
        Inherited(std::move(ForFile)) {}

  void run();

private:
  void collectMentions();
  void scan(const Stmt *Node);
  void scanChildren(const Stmt *Node);
  void scanLoop(const Stmt *Node, const LoopParts &Loop);
  size_t addBlock(BlockKind Kind, const Stmt *Node, SourceLocation HeadingEnd);
  std::optional<Refusal> outline(const Stmt *Node, const LoopParts &Loop, size_t Index);
  std::vector<Mention> jumpsOutOf(Span Loop) const;
  bool followsSequentialPragma(const Stmt *Node) const;

  const Syntax &Source;
  const FunctionDecl &Function;
  Program &Whole;
  FileOutline &File;
  std::optional<Locals> Variables;
  std::vector<Mention> Mentions;
  Scopes Visible;
  std::optional<size_t> Parent;
  unsigned NestDepth = 0;
  CounterRanges Counters;
  const Stmt *Hinted = nullptr;
  /// Holds for every loop below the present point.
  std::optional<Refusal> Inherited;
};

void FunctionScanner::run() {
  if (Function.hasAttr<TargetAttr>() || Function.hasAttr<TargetClonesAttr>() ||
      Function.hasAttr<OptimizeNoneAttr>())
    Inherited = {Reason::CompilerHint, ""};
  collectMentions();
  Visible.emplace_back(Function.param_begin(), Function.param_end());
  scan(Function.getBody());
  if (!Variables)
    return;
  for (const Locals::Use &Use : Variables->usesIn(Source.spanOf(Function.getBody())))
    Mentions.push_back({Mention::Kind::Variable,
                        Source.spanOf(Use.Reference),
                        Source.offsetOf(Use.Reference->getDecl()->getLocation()),
                        "",
                        {}});
  llvm::append_range(File.Mentions, Mentions);
}

void FunctionScanner::collectMentions() {
  walk(Function.getBody(), [&](const Stmt *Node) {
    if (const auto *Return = dyn_cast<ReturnStmt>(Node)) {
      Mentions.push_back({Mention::Kind::Return, Source.statementSpan(Node), 0, "",
                          Source.spanOf(Return->getRetValue())});
    } else if (const auto *Goto = dyn_cast<GotoStmt>(Node)) {
      Mentions.push_back({Mention::Kind::Goto,
                          Source.statementSpan(Node),
                          Source.offsetOf(Goto->getLabel()->getStmt()->getIdentLoc()),
                          Goto->getLabel()->getName().str(),
                          {}});
    } else if (const auto *Name = dyn_cast<PredefinedExpr>(Node)) {
      std::string Literal;
      llvm::raw_string_ostream Stream(Literal);
      Name->getFunctionName()->outputString(Stream);
      Mentions.push_back({Mention::Kind::FunctionName, Source.spanOf(Node), 0, Literal, {}});
    } else if (const auto *Call = dyn_cast<CallExpr>(Node)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      if (Callee &&
          (Callee->hasAttr<ReturnsTwiceAttr>() || Callee->getName() == "__builtin_setjmp"))
        Inherited = {Reason::ReturnsTwice, Callee->getName().str()};
    }
    return true;
  });
}

/// The pragma has become a call of a marker.
bool FunctionScanner::followsSequentialPragma(const Stmt *Node) const {
  StringRef Before = Source.text().take_front(Source.offsetOf(Node->getBeginLoc())).rtrim();
  // Past line markers and other pragmas.
  for (StringRef Line;
       (Line = Before.take_back(1024).rsplit('\n').second).ltrim().starts_with("#");)
    Before = Before.drop_back(Line.size()).rtrim();
  return Before.ends_with("specc_mark_sequential();");
}

size_t FunctionScanner::addBlock(BlockKind Kind, const Stmt *Node, SourceLocation HeadingEnd) {
  constexpr size_t LongestHeading = 200;
  Block Added;
  Added.Kind = Kind;
  Added.Parent = Parent;
  Added.Function = Function.getName();
  Added.Heading =
      Source.text(Source.spanOf({Node->getBeginLoc(), HeadingEnd})).take_front(LongestHeading);
  Added.Begin = Source.locationOf(Node->getBeginLoc());
  Added.End = Source.locationOf(Node->getEndLoc());
  Added.Refused = Refusal{Reason::Alone, ""};
  Whole.Blocks.push_back(std::move(Added));
  return Whole.Blocks.size() - 1;
}

void FunctionScanner::scanChildren(const Stmt *Node) {
  for (const Stmt *Child : Node->children())
    scan(Child);
}

void FunctionScanner::scan(const Stmt *Node) {
  if (!Node)
    return;
  llvm::SaveAndRestore KeepParent(Parent);
  llvm::SaveAndRestore KeepInherited(Inherited);
  if (const auto *Value = dyn_cast<Expr>(Node)) {
    walk(Value, [&](const Stmt *Part) {
      const auto *Call = dyn_cast<CallExpr>(Part);
      if (const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
          Call &&
          (!Callee ||
           !Source.context().getSourceManager().isInSystemHeader(Callee->getLocation())) &&
          Call->getBuiltinCallee() == 0 && !(Callee && Callee->getName().starts_with("specc_")))
        addBlock(BlockKind::Function, Call, Call->getEndLoc());
      if (isa<StmtExpr>(Part))
        scanChildren(Part);
      return !isa<StmtExpr>(Part);
    });
    return;
  }
  if (followsSequentialPragma(Node))
    Inherited = {Reason::Pragma, ""};
  if (std::optional<LoopParts> Loop = LoopParts::of(Node, Source.context())) {
    scanLoop(Node, *Loop);
    return;
  }
  if (const auto *Declaration = dyn_cast<DeclStmt>(Node))
    llvm::append_range(Visible.back(), Declaration->decls());
  else if (const auto *If = dyn_cast<IfStmt>(Node))
    Parent = addBlock(BlockKind::Branch, Node, If->getRParenLoc());
  else if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    Parent = addBlock(BlockKind::Branch, Node, Switch->getRParenLoc());
  else if (const auto *Attributed = dyn_cast<AttributedStmt>(Node))
    Hinted = Attributed->getSubStmt();

  if (isa<CompoundStmt>(Node))
    Visible.emplace_back();
  scanChildren(Node);
  if (isa<CompoundStmt>(Node))
    Visible.pop_back();
}

void FunctionScanner::scanLoop(const Stmt *Node, const LoopParts &Loop) {
  SourceLocation HeadingEnd = Node->getBeginLoc();
  if (const auto *For = dyn_cast<ForStmt>(Node))
    HeadingEnd = For->getRParenLoc();
  else if (const auto *While = dyn_cast<WhileStmt>(Node))
    HeadingEnd = While->getRParenLoc();
  size_t Index = addBlock(BlockKind::Loop, Node, HeadingEnd);
  Parent = Index;
  Visible.emplace_back();
  scan(Loop.Init);
  std::optional<Refusal> Refused = outline(Node, Loop, Index);
  Whole.Blocks[Index].Refused = Refused;
  if (!Refused)
    Whole.Blocks[Index].Id = Whole.HookCount++;

  llvm::SaveAndRestore Deeper(NestDepth, NestDepth + 1);
  llvm::SaveAndRestore Counted(Counters, withCounterOf(Source, Loop, Counters));
  for (const Stmt *Child : Node->children())
    if (Child != Loop.Init)
      scan(Child);
  Visible.pop_back();
}

std::vector<Mention> FunctionScanner::jumpsOutOf(Span Loop) const {
  std::vector<Mention> Jumps;
  for (const Mention &Entry : Mentions) {
    bool Leaves = Entry.What == Mention::Kind::Return ||
                  (Entry.What == Mention::Kind::Goto && !Loop.contains(Entry.Target));
    if (Leaves && Loop.contains(Entry.Text.Begin) &&
        llvm::none_of(Jumps, [&](const Mention &Known) { return Known.Target == Entry.Target; }))
      Jumps.push_back(Entry);
  }
  return Jumps;
}

std::optional<Refusal> FunctionScanner::outline(const Stmt *Node, const LoopParts &Loop,
                                                size_t Index) {
  if (Inherited)
    return Inherited;
  if (Node == Hinted)
    return Refusal{Reason::CompilerHint, ""};
  if (NestDepth >= DeepestNest || nestsDeeper(Node, DeepestCopy))
    return Refusal{Reason::OverBudget, ""};
  if (double Least = NestDepth == 0 ? SmallestFixedWork : SmallestNestedWork;
      fixedWork(Source, Loop, Counters).value_or(Least) < Least)
    return Refusal{Reason::TooSmall, ""};
  if (hasJumpInHeader(Loop))
    return Refusal{Reason::JumpInHeader, ""};
  if (std::optional<Refusal> Obstacle = findObstacle(Source, Node))
    return Obstacle;

  LoopOutline Outline;
  Outline.Trips = findTripCount(Source, Loop);
  bool Light =
      fixedWorkPerIteration(Source, Loop, Counters).value_or(LightIteration) < LightIteration;
  if (Light && !Outline.Trips)
    return Refusal{Reason::Uncounted, ""};
  Whole.Blocks[Index].ComparesTrips = Light;

  Outline.Block = Index;
  Outline.Whole = Source.statementSpan(Node);
  Outline.HookAt = Outline.Whole.Begin;
  if (Loop.Init) {
    Outline.HookAt = Source.statementSpan(Loop.Init).End;
    Outline.Parenthesis = Source.offsetOf(cast<ForStmt>(Node)->getLParenLoc());
  }
  Outline.Condition = Source.spanOf(Loop.Condition);
  Outline.Increment = Source.spanOf(Loop.Increment);
  Outline.Body = Source.statementSpan(Loop.Body);
  Outline.BodyAt = Source.locationOf(Loop.Body->getBeginLoc());
  Outline.TestsLast = isa<DoStmt>(Node);
  Outline.Jumps = jumpsOutOf({Outline.HookAt, Outline.Whole.End});

  if (!Variables)
    Variables.emplace(Source, Function);
  if (std::optional<Refusal> Refused =
          layOutFrame(Source, Function, *Variables, Visible, Node, Outline, Whole.Blocks[Index]))
    return Refused;
  File.Loops.push_back(std::move(Outline));
  return std::nullopt;
}

} // namespace

FileOutline findBlocks(ASTContext &Context, Program &Whole) {
  Syntax Source(Context);
  std::vector<const FunctionDecl *> Functions;
  // Tasks are compiled after the end of the file, under the pragmas left there.
  std::optional<Refusal> ForFile;
  for (const Decl *Declared : Context.getTranslationUnitDecl()->decls()) {
    const auto *Function = dyn_cast<FunctionDecl>(Declared);
    if (!Function || !Function->doesThisDeclarationHaveABody() ||
        Context.getSourceManager().isInSystemHeader(Function->getLocation()))
      continue;
    Functions.push_back(Function);
    walk(Function->getBody(), [&](const Stmt *Node) {
      if (const auto *Scope = dyn_cast<CompoundStmt>(Node); Scope && Scope->hasStoredFPFeatures())
        ForFile = {Reason::FloatPragma, ""};
      return true;
    });
  }

  FileOutline File;
  for (const FunctionDecl *Function : Functions)
    FunctionScanner(Source, *Function, Whole, File, ForFile).run();
  std::ranges::sort(File.Mentions, {}, [](const Mention &Entry) { return Entry.Text.Begin; });
  return File;
}

} // namespace specc
