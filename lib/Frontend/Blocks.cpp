#include "Frontend/Blocks.h"

#include "Frontend/Frames.h"
#include "Frontend/LoopShape.h"
#include "Frontend/Mentions.h"
#include "Frontend/Obstacles.h"
#include "Frontend/Settings.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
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

/// With the tags and enumerators inside it, which in C belong to the scope around.
void addToScope(const Decl *Declared, Scope &Visible) {
  if (isa<TagDecl, TypedefNameDecl, EnumConstantDecl, VarDecl, FunctionDecl>(Declared))
    Visible.push_back(cast<NamedDecl>(Declared));
  if (const auto *Tag = dyn_cast<TagDecl>(Declared))
    for (const Decl *Inner : Tag->decls())
      addToScope(Inner, Visible);
}

class FunctionScanner {
public:
  FunctionScanner(const Syntax &Source, const FunctionDecl &Function, Program &Whole,
                  FileOutline &File)
      : Source(Source), Function(Function), Whole(Whole), File(File), Settings(Source, Function),
        Mentions(findMentions(Source, Function)), Inherited(Settings.refusal()) {}

  void run();

private:
  void scan(const Stmt *Node);
  void scanChildren(const Stmt *Node);
  void scanLoop(const Stmt *Node, const LoopParts &Loop);
  size_t addBlock(BlockKind Kind, const Stmt *Node, SourceLocation HeadingEnd);
  std::optional<Refusal> outline(const Stmt *Node, const Stmt *WithHints, const LoopParts &Loop,
                                 size_t Index);
  std::vector<Mention> jumpsOutOf(Span Loop) const;
  bool followsSequentialPragma(const Stmt *Node) const;

  const Syntax &Source;
  const FunctionDecl &Function;
  Program &Whole;
  FileOutline &File;
  std::optional<Locals> Variables;
  FunctionSettings Settings;
  std::vector<Mention> Mentions;
  Scope Visible;
  std::vector<const CompoundStmt *> Around;
  std::optional<size_t> Parent;
  unsigned NestDepth = 0;
  CounterRanges Counters;
  const AttributedStmt *Hinted = nullptr;
  /// Holds for every loop below the present point.
  std::optional<Refusal> Inherited;
};

void FunctionScanner::run() {
  if (!Inherited)
    Inherited = findObstacle(Function);
  llvm::append_range(Visible, Function.parameters());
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
  llvm::append_range(File.Mentions, Settings.lastingPragmas());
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
    for (const Decl *Declared : Declaration->decls())
      addToScope(Declared, Visible);
  else if (const auto *If = dyn_cast<IfStmt>(Node))
    Parent = addBlock(BlockKind::Branch, Node, If->getRParenLoc());
  else if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    Parent = addBlock(BlockKind::Branch, Node, Switch->getRParenLoc());
  else if (const auto *Attributed = dyn_cast<AttributedStmt>(Node))
    Hinted = Attributed;

  const auto *Compound = dyn_cast<CompoundStmt>(Node);
  size_t Outer = Visible.size();
  if (Compound)
    Around.push_back(Compound);
  scanChildren(Node);
  if (Compound) {
    Around.pop_back();
    Visible.resize(Outer);
  }
}

void FunctionScanner::scanLoop(const Stmt *Node, const LoopParts &Loop) {
  SourceLocation HeadingEnd = Node->getBeginLoc();
  if (const auto *For = dyn_cast<ForStmt>(Node))
    HeadingEnd = For->getRParenLoc();
  else if (const auto *While = dyn_cast<WhileStmt>(Node))
    HeadingEnd = While->getRParenLoc();
  size_t Index = addBlock(BlockKind::Loop, Node, HeadingEnd);
  Parent = Index;
  size_t Outer = Visible.size();
  const Stmt *WithHints = Hinted && Hinted->getSubStmt() == Node ? Hinted : Node;
  scan(Loop.Init);
  std::optional<Refusal> Refused = outline(Node, WithHints, Loop, Index);
  Whole.Blocks[Index].Refused = Refused;
  if (!Refused)
    Whole.Blocks[Index].Id = Whole.HookCount++;

  llvm::SaveAndRestore Deeper(NestDepth, NestDepth + 1);
  llvm::SaveAndRestore Counted(Counters, withCounterOf(Source, Loop, Counters));
  for (const Stmt *Child : Node->children())
    if (Child != Loop.Init)
      scan(Child);
  Visible.resize(Outer);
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

std::optional<Refusal> FunctionScanner::outline(const Stmt *Node, const Stmt *WithHints,
                                                const LoopParts &Loop, size_t Index) {
  if (Inherited)
    return Inherited;
  if (NestDepth >= DeepestNest || nestsDeeper(Node, DeepestCopy) ||
      Source.text(Source.spanOf(Node)).size() > LongestLoopText)
    return Refusal{Reason::OverBudget, ""};
  if (double Least = NestDepth == 0 ? SmallestFixedWork : SmallestNestedWork;
      fixedWork(Source, Loop, Counters).value_or(Least) < Least)
    return Refusal{Reason::TooSmall, ""};
  if (std::optional<Refusal> Obstacle = findObstacle(Source, Node, Loop))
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
  if (WithHints != Node)
    Outline.Whole.Begin = Source.startOfHints(cast<AttributedStmt>(WithHints));
  Outline.Hints = {Outline.Whole.Begin, Outline.HookAt};
  if (Loop.Init) {
    Outline.HookAt = Source.statementSpan(Loop.Init).End;
    Outline.Parenthesis = Source.offsetOf(cast<ForStmt>(Node)->getLParenLoc());
  }
  Outline.HookIsAt = Source.locationOf(Outline.HookAt);
  Outline.Around = Settings.at(Outline.HookAt, Around);
  Outline.Condition = Source.spanOf(Loop.Condition);
  Outline.Increment = Source.spanOf(Loop.Increment);
  Outline.Body = Source.statementSpan(Loop.Body);
  Outline.BodyAt = Source.locationOf(Loop.Body->getBeginLoc());
  Outline.TestsLast = isa<DoStmt>(Node);
  Outline.Jumps = jumpsOutOf(Outline.repeated());

  if (!Variables)
    Variables.emplace(Source, Function);
  if (std::optional<Refusal> Refused = layOutFrame(Source, Function, *Variables, Visible, WithHints,
                                                   Outline, Whole.Blocks[Index]))
    return Refused;
  File.Loops.push_back(std::move(Outline));
  return std::nullopt;
}

} // namespace

FileOutline findBlocks(ASTContext &Context, Program &Whole) {
  Syntax Source(Context);
  FileOutline File;
  for (const Decl *Declared : Context.getTranslationUnitDecl()->decls())
    if (const auto *Function = dyn_cast<FunctionDecl>(Declared);
        Function && Function->doesThisDeclarationHaveABody() &&
        !Context.getSourceManager().isInSystemHeader(Function->getLocation()))
      FunctionScanner(Source, *Function, Whole, File).run();
  std::ranges::sort(File.Mentions, {}, [](const Mention &Entry) { return Entry.Text.Begin; });
  return File;
}

} // namespace specc
