#include "Frontend/Pragmas.h"

#include "Frontend/Syntax.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include <clang/AST/ASTContext.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

using namespace clang;

namespace specc {
namespace {

/// A word and the list in parentheses after it.
struct Clause {
  StringRef Name;
  std::vector<std::string> Items;
};

bool isWordLetter(char Letter) { return llvm::isAlnum(Letter) || Letter == '_'; }

std::optional<std::vector<Clause>> parseClauses(StringRef Text) {
  std::vector<Clause> Clauses;
  while (!(Text = Text.ltrim(" \t\r,")).empty()) {
    Clause &Added = Clauses.emplace_back(Text.take_while(isWordLetter));
    Text = Text.drop_front(Added.Name.size()).ltrim();
    if (Added.Name.empty())
      return std::nullopt;
    if (!Text.consume_front("("))
      continue;
    Added.Items.emplace_back();
    for (int Depth = 0; Depth >= 0; Text = Text.drop_front()) {
      if (Text.empty())
        return std::nullopt;
      Depth += StringRef("([{").contains(Text[0]) ? 1 : StringRef(")]}").contains(Text[0]) ? -1 : 0;
      if (Depth == 0 && Text[0] == ',')
        Added.Items.emplace_back();
      else if (Depth >= 0)
        Added.Items.back() += Text[0];
    }
    for (std::string &Item : Added.Items)
      Item = StringRef(Item).trim().str();
    if (llvm::is_contained(Added.Items, ""))
      return std::nullopt;
  }
  return Clauses;
}

struct Statement {
  const Stmt *Node = nullptr;
  /// More statements can be put beside it without braces.
  bool InList = false;
};

void collectStatements(const Syntax &Source, const Stmt *Node, bool InList,
                       std::map<unsigned, Statement> &Found) {
  if (!Node)
    return;
  Found.try_emplace(Source.offsetOf(Node->getBeginLoc()), Node, InList);
  if (!isa<Expr, DeclStmt>(Node))
    for (const Stmt *Child : Node->children())
      collectStatements(Source, Child,
                        isa<CompoundStmt>(Node) || (InList && isa<SwitchCase, LabelStmt>(Node)),
                        Found);
}

class Expander {
public:
  Expander(const Syntax &Source, Statement Next, unsigned Line, Pragma &Made,
           std::vector<std::string> &Names)
      : Source(Source), Next(Next), Whole(Source.statementSpan(Next.Node)), Line(Line), Made(Made),
        Names(Names) {}

  void expand(ArrayRef<Clause> Clauses);

private:
  void insert(unsigned Offset, std::string Text) {
    Made.Insertions.push_back({Offset, std::move(Text)});
  }

  void surround(const std::string &Before, const std::string &After);
  void markArm(const Stmt *Arm);
  void expandTask(ArrayRef<Clause> Lists);
  void expandHint(const Clause &Ways);
  void expandPredict(const Clause &Guesses);
  void expandTolerance(const Clause &Test);

  const Syntax &Source;
  Statement Next;
  Span Whole;
  /// Where the pragma begins.
  unsigned Line;
  Pragma &Made;
  /// Those in the lists of the file's tasks.
  std::vector<std::string> &Names;
};

void Expander::surround(const std::string &Before, const std::string &After) {
  insert(Line, (Next.InList ? "" : "{ ") + Before);
  insert(Whole.End, " " + After + (Next.InList ? "" : " }"));
}

void Expander::expandTask(ArrayRef<Clause> Lists) {
  uint64_t In = 0;
  uint64_t Out = 0;
  std::string Checks;
  for (const Clause &List : Lists) {
    if (!llvm::is_contained({"in", "out", "inout"}, List.Name) || List.Items.empty())
      Made.Problem =
          fmt::format("expected in(...), out(...) or inout(...), not '{}'", List.Name.str());
    for (StringRef Item : List.Items) {
      std::string Name = Item.ltrim("*&( ").take_while(isWordLetter).str();
      Checks += fmt::format("(void)sizeof(({}, 0)); ", Name);
      if (!llvm::is_contained(Names, Item))
        Names.push_back(Item.str());
      uint64_t Bit = uint64_t(1) << (llvm::find(Names, Item) - Names.begin()) % 64;
      In |= List.Name.starts_with("in") ? Bit : 0;
      Out |= List.Name.ends_with("out") ? Bit : 0;
    }
  }
  surround(fmt::format("{}specc_mark_task({}UL, {}UL);", Checks, In, Out), "specc_mark_end();");
}

void Expander::markArm(const Stmt *Arm) {
  Span Text = Source.statementSpan(Arm);
  insert(Text.Begin, "{ specc_mark_hint(); ");
  insert(Text.End, " }");
}

void Expander::expandHint(const Clause &Ways) {
  if (const auto *If = dyn_cast<IfStmt>(Next.Node)) {
    for (const std::string &Way : std::set(Ways.Items.begin(), Ways.Items.end())) {
      if (Way == "true" || Way == "1")
        markArm(If->getThen());
      else if (Way != "false" && Way != "0")
        Made.Problem = fmt::format("expected true or false, not '{}'", Way);
      else if (If->getElse())
        markArm(If->getElse());
    }
    // The braces keep an inner `if` from taking the new `else`.
    if (!If->getElse() &&
        (llvm::is_contained(Ways.Items, "false") || llvm::is_contained(Ways.Items, "0"))) {
      Made.Insertions.insert(Made.Insertions.begin(),
                             {Source.statementSpan(If->getThen()).Begin, "{ "});
      insert(Whole.End, " } else specc_mark_hint();");
    }
    return;
  }
  const auto *Switch = dyn_cast<SwitchStmt>(Next.Node);
  if (!Switch || !isa<CompoundStmt>(Switch->getBody())) {
    Made.Problem = "hint must come before an if or a switch";
    return;
  }
  for (const Stmt *Child : Switch->getBody()->children())
    for (; isa<SwitchCase>(Child); Child = cast<SwitchCase>(Child)->getSubStmt())
      if (const auto *Case = dyn_cast<CaseStmt>(Child))
        for (const std::string &Way : Ways.Items)
          insert(
              Source.offsetOf(Case->getColonLoc()) + 1,
              fmt::format(" if (({}) == {}) specc_mark_hint(); else {{}}", Way,
                          toString(Case->getLHS()->EvaluateKnownConstInt(Source.context()), 10)));
}

void Expander::expandPredict(const Clause &Guesses) {
  if (Guesses.Items.size() < 2)
    Made.Problem = "expected predict(VARIABLE, GUESS, ...)";
  std::string Text;
  for (const std::string &Guess : llvm::drop_begin(Guesses.Items))
    Text += fmt::format("if (specc_mark_guessing()) {{ specc_mark_guess(); {} = ({}); }} else ",
                        Guesses.Items.front(), Guess);
  surround(Text + "{} specc_mark_cut();", "");
}

void Expander::expandTolerance(const Clause &Test) {
  std::optional<LoopParts> Loop = LoopParts::of(Next.Node, Source.context());
  if (Test.Items.size() != 2 || !Loop) {
    Made.Problem =
        Loop ? "expected tolerance(VARIABLE, TEST)" : "tolerance must come before a loop";
    return;
  }
  // The test at the top of the body skips the first iteration, which has refined nothing.
  const std::string &Value = Test.Items[0];
  Span Body = Source.statementSpan(Loop->Body);
  insert(Line, fmt::format("{{ specc_mark_task(0, 0); {{ __typeof__({}) specc_early; "
                           "int specc_begun = 0, specc_kept = 0;",
                           Value));
  insert(Body.Begin,
         fmt::format("{{ if (specc_begun) specc_kept |= specc_refine(&({}), &specc_early, "
                     "sizeof specc_early); specc_begun = 1; ",
                     Value));
  insert(Body.End, " }");
  insert(Whole.End,
         fmt::format(" (void)&{1}; if (specc_kept && {1}((void *)&specc_early, (void *)&({0}))) "
                     "__builtin_memcpy(&({0}), &specc_early, sizeof specc_early); }} "
                     "specc_mark_end(); }}",
                     Value, Test.Items[1]));
}

void Expander::expand(ArrayRef<Clause> Clauses) {
  const Clause &First = Clauses.front();
  bool Alone = Clauses.size() == 1;
  if (First.Name == "task" && First.Items.empty())
    expandTask(Clauses.drop_front());
  else if (First.Name == "sequential" && Alone && First.Items.empty())
    surround("specc_mark_sequential();", "specc_mark_end();");
  else if (First.Name == "hint" && Alone && !First.Items.empty())
    expandHint(First);
  else if (First.Name == "predict" && Alone)
    expandPredict(First);
  else if (First.Name == "tolerance" && Alone)
    expandTolerance(First);
  else if (llvm::is_contained({"task", "sequential", "hint", "predict", "tolerance"}, First.Name))
    Made.Problem = fmt::format("'{}' has the wrong arguments", First.Name.str());
  else
    Made.Problem = fmt::format("expected task, hint, predict, tolerance or sequential, not '{}'",
                               First.Name.str());
}

/// Past blank lines and other directives.
unsigned codeAfter(StringRef Text, unsigned Offset) {
  StringRef Rest = Text.substr(Offset).ltrim();
  while (Rest.starts_with("#"))
    Rest = Rest.drop_until([](char Letter) { return Letter == '\n'; }).ltrim();
  return Text.size() - Rest.size();
}

} // namespace

std::optional<StringRef> pragmaIn(StringRef Line) {
  for (StringRef Word : {"#", "pragma", "specc"}) {
    Line = Line.ltrim();
    if (!Line.consume_front(Word))
      return std::nullopt;
  }
  return !Line.empty() && isWordLetter(Line.front()) ? std::nullopt : std::optional(Line);
}

std::vector<Pragma> findPragmas(ASTContext &Context) {
  Syntax Source(Context);
  std::map<unsigned, Statement> Statements;
  for (const Decl *Declared : Context.getTranslationUnitDecl()->decls())
    if (const auto *Function = dyn_cast<FunctionDecl>(Declared);
        Function && Function->doesThisDeclarationHaveABody())
      for (const Stmt *Child : Function->getBody()->children())
        collectStatements(Source, Child, true, Statements);

  std::vector<Pragma> Found;
  std::vector<std::string> Names;
  for (StringRef Line : llvm::split(Source.text(), '\n')) {
    std::optional<StringRef> Words = pragmaIn(Line);
    if (!Words)
      continue;
    auto Offset = unsigned(Line.begin() - Source.text().begin());
    Pragma &Made = Found.emplace_back(Source.locationOf(Offset));
    std::optional<std::vector<Clause>> Clauses = parseClauses(*Words);
    auto Next = Statements.find(codeAfter(Source.text(), Offset));
    if (!Clauses || Clauses->empty())
      Made.Problem = "expected a name, and perhaps lists in parentheses";
    else if (Next == Statements.end())
      Made.Problem = "it must come before a statement";
    else
      Expander(Source, Next->second, Offset, Made, Names).expand(*Clauses);
  }
  return Found;
}

} // namespace specc
