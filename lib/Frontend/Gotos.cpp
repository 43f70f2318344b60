#include "Frontend/Gotos.h"

#include "Frontend/LoopShape.h"

#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>

using namespace clang;

namespace specc {
namespace {

struct Edit {
  Span Replaced;
  std::string Text;
};

/// Whether the statement has a `break` or a `continue` that leaves it.
bool jumpsOut(const Stmt *Root, bool InSwitch = false) {
  bool Found = false;
  walk(Root, [&](const Stmt *Node) {
    Found |= isa<ContinueStmt>(Node) || (isa<BreakStmt>(Node) && !InSwitch);
    if (Node != Root && isa<SwitchStmt>(Node)) {
      Found |= jumpsOut(Node, true);
      return false;
    }
    InSwitch |= Node == Root && isa<SwitchStmt>(Node);
    return !isa<ForStmt, WhileStmt, DoStmt>(Node);
  });
  return Found;
}

bool canEnclose(const Stmt *Statement) {
  while (const auto *Label = dyn_cast<LabelStmt>(Statement))
    Statement = Label->getSubStmt();
  bool HasLiteral = false;
  walk(Statement, [&](const Stmt *Node) {
    HasLiteral |= isa<CompoundLiteralExpr>(Node);
    return !isa<CompoundStmt>(Node);
  });
  return !isa<DeclStmt, SwitchCase>(Statement) && !HasLiteral && !jumpsOut(Statement);
}

class Structurer {
public:
  explicit Structurer(ASTContext &Context) : Source(Context) {}

  void visit(const FunctionDecl &Function);
  std::string text();

private:
  /// Statements of one block, from that of a label to the last that jumps back to it.
  struct Cycle {
    const LabelStmt *Label;
    size_t First;
    size_t Last;
    std::vector<const GotoStmt *> Jumps;
  };

  void encloseCycles(const CompoundStmt &Block);
  void numberLabels(const Stmt *Body);

  Syntax Source;
  std::vector<Edit> Edits;
};

void Structurer::encloseCycles(const CompoundStmt &Block) {
  ArrayRef<Stmt *> Statements(Block.body_begin(), Block.body_end());
  llvm::MapVector<const LabelDecl *, Cycle> Found;
  for (auto [Index, Statement] : llvm::enumerate(Statements)) {
    for (const auto *Label = dyn_cast<LabelStmt>(Statement); Label;
         Label = dyn_cast<LabelStmt>(Label->getSubStmt()))
      Found.insert({Label->getDecl(), {Label, Index, Index, {}}});
    walk(Found.empty() ? nullptr : Statement, [&](const Stmt *Node) {
      const auto *Jump = dyn_cast<GotoStmt>(Node);
      if (auto *Known = Jump ? Found.find(Jump->getLabel()) : Found.end(); Known != Found.end()) {
        Known->second.Last = Index;
        Known->second.Jumps.push_back(Jump);
      }
      return true;
    });
  }

  // From the last label on, so that a loop takes in the whole of those that begin inside it.
  std::vector<Cycle> Enclosed;
  for (Cycle &Each : llvm::make_second_range(llvm::reverse(Found))) {
    for (const Cycle &Inner : llvm::reverse(Enclosed))
      if (Inner.First <= Each.Last)
        Each.Last = std::max(Each.Last, Inner.Last);
    if (Each.Jumps.empty() || Each.Label->getDecl()->hasAttrs() ||
        !llvm::all_of(Statements.slice(Each.First, Each.Last + 1 - Each.First), canEnclose))
      continue;
    Enclosed.push_back(Each);
    unsigned Colon = Source.offsetOf(Lexer::findNextToken(Each.Label->getIdentLoc(),
                                                          Source.context().getSourceManager(),
                                                          Source.context().getLangOpts())
                                         ->getEndLoc());
    unsigned End = Source.statementSpan(Statements[Each.Last]).End;
    std::string Again = fmt::format("specc_again_{}", Colon);
    Edits.push_back({{Colon, Colon}, " for (;;) {"});
    Edits.push_back({{End, End}, fmt::format(" break; {}:; }}", Again)});
    for (const GotoStmt *Jump : Each.Jumps)
      Edits.push_back({Source.spanOf(Jump->getLabelLoc()), Again});
  }
}

void Structurer::numberLabels(const Stmt *Body) {
  llvm::MapVector<const LabelDecl *, size_t> Numbers;
  std::vector<const IndirectGotoStmt *> Jumps;
  std::vector<Edit> Made;
  bool HasOtherUse = false;
  walk(Body, [&](const Stmt *Node) {
    if (const auto *Jump = dyn_cast<IndirectGotoStmt>(Node))
      Jumps.push_back(Jump);
    if (const auto *Address = dyn_cast<AddrLabelExpr>(Node)) {
      size_t Number = Numbers.insert({Address->getLabel(), Numbers.size() + 1}).first->second;
      Made.push_back({Source.spanOf(Address), fmt::format("((void *){})", Number)});
      HasOtherUse |= Address->getLabel()->isGnuLocal();
    }
    HasOtherUse |= isa<AsmStmt>(Node);
    return true;
  });
  if (HasOtherUse)
    return;
  std::string Cases;
  for (const auto &[Label, Number] : Numbers)
    Cases += fmt::format("case {}: goto {}; ", Number, Label->getName().str());
  for (const IndirectGotoStmt *Jump : Jumps) {
    unsigned End = Source.statementSpan(Jump).End;
    Made.push_back({Source.spanOf(Jump->getGotoLoc()), "switch"});
    Made.push_back({Source.spanOf(Jump->getStarLoc()), "((unsigned long)("});
    Made.push_back({{End - 1, End}, ")) { " + Cases + "default: __builtin_unreachable(); }"});
  }
  llvm::append_range(Edits, Made);
}

void Structurer::visit(const FunctionDecl &Function) {
  bool Dispatches = false;
  llvm::DenseSet<const Stmt *> Values;
  walk(Function.getBody(), [&](const Stmt *Node) {
    if (const auto *Value = dyn_cast<StmtExpr>(Node))
      Values.insert(Value->getSubStmt());
    else if (const auto *Block = dyn_cast<CompoundStmt>(Node); Block && !Values.contains(Block))
      encloseCycles(*Block);
    // An interpreter's own loop has no count, and keeps its faster jumps.
    if (std::optional<LoopParts> Loop = LoopParts::of(Node, Source.context());
        Loop && findTripCount(Source, *Loop))
      walk(Loop->Body,
           [&](const Stmt *Inner) { return !(Dispatches |= isa<IndirectGotoStmt>(Inner)); });
    return true;
  });
  if (Dispatches)
    numberLabels(Function.getBody());
}

std::string Structurer::text() {
  std::ranges::stable_sort(Edits, {}, [](const Edit &Each) { return Each.Replaced.Begin; });
  std::string Result;
  unsigned Copied = 0;
  for (const Edit &Each : Edits) {
    if (Each.Replaced.Begin <
        Copied) // The tree shows an initializer's range once for each element.
      continue;
    Result += Source.text({std::exchange(Copied, Each.Replaced.End), Each.Replaced.Begin});
    Result += Each.Text;
  }
  return Result += Source.text().substr(Copied);
}

} // namespace

bool mayLoopWithGoto(StringRef Text) {
  if (!Text.contains("goto"))
    return false;
  LangOptions Language;
  Lexer Tokens({}, Language, Text.begin(), Text.begin(), Text.end());
  llvm::StringSet<> Labels;
  StringRef Before;
  int Depth = 0;
  for (Token Next; !Tokens.LexFromRawLexer(Next);) {
    StringRef Name = Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    if (Before == "goto" && (Name.empty() || Labels.contains(Name)))
      return true;
    if (Next.is(tok::colon))
      Labels.insert(Before);
    Depth += Next.is(tok::l_brace) ? 1 : Next.is(tok::r_brace) ? -1 : 0;
    if (Depth == 0)
      Labels.clear();
    Before = Name;
  }
  return false;
}

std::string structureGotos(ASTContext &Context) {
  Structurer Editor(Context);
  for (const Decl *Declared : Context.getTranslationUnitDecl()->decls())
    if (const auto *Function = dyn_cast<FunctionDecl>(Declared);
        Function && Function->doesThisDeclarationHaveABody() &&
        !Context.getSourceManager().isInSystemHeader(Function->getLocation()))
      Editor.visit(*Function);
  return Editor.text();
}

} // namespace specc
