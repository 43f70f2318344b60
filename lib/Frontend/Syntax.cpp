#include "Frontend/Syntax.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace specc {
namespace {

/// The substatement that ends where this one does, if there is one.
const Stmt *lastPartOf(const Stmt *Node) {
  if (const auto *If = dyn_cast<IfStmt>(Node))
    return If->getElse() ? If->getElse() : If->getThen();
  if (const auto *For = dyn_cast<ForStmt>(Node))
    return For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Node))
    return While->getBody();
  if (const auto *Switch = dyn_cast<SwitchStmt>(Node))
    return Switch->getBody();
  if (const auto *Case = dyn_cast<SwitchCase>(Node))
    return Case->getSubStmt();
  if (const auto *Label = dyn_cast<LabelStmt>(Node))
    return Label->getSubStmt();
  if (const auto *Attributed = dyn_cast<AttributedStmt>(Node))
    return Attributed->getSubStmt();
  return nullptr;
}

} // namespace

unsigned Syntax::offsetOf(SourceLocation Where) const {
  const SourceManager &Sources = Context.getSourceManager();
  return Sources.getFileOffset(Sources.getFileLoc(Where));
}

Location Syntax::locationOf(SourceLocation Where) const {
  PresumedLoc Presumed = Context.getSourceManager().getPresumedLoc(Where);
  return {Presumed.getFilename(), Presumed.getLine(), Presumed.getColumn()};
}

Location Syntax::locationOf(unsigned Offset) const {
  const SourceManager &Sources = Context.getSourceManager();
  return locationOf(Sources.getComposedLoc(Sources.getMainFileID(), Offset));
}

Span Syntax::spanOf(SourceRange Range) const {
  return {offsetOf(Range.getBegin()),
          offsetOf(Range.getEnd()) + Lexer::MeasureTokenLength(Range.getEnd(),
                                                               Context.getSourceManager(),
                                                               Context.getLangOpts())};
}

Span Syntax::spanOf(const Stmt *Node) const {
  return Node ? spanOf(Node->getSourceRange()) : Span();
}

Span Syntax::statementSpan(const Stmt *Node) const {
  const Stmt *Last = Node;
  while (const Stmt *Part = lastPartOf(Last))
    Last = Part;
  SourceLocation End = Last->getEndLoc();
  if (!isa<CompoundStmt, NullStmt, DeclStmt>(Last))
    while (std::optional<Token> Next =
               Lexer::findNextToken(End, Context.getSourceManager(), Context.getLangOpts())) {
      End = Next->getLocation();
      if (Next->isOneOf(tok::semi, tok::eof))
        break;
    }
  return spanOf({Node->getBeginLoc(), End});
}

unsigned Syntax::startOfHints(const AttributedStmt *Node) const {
  unsigned Start = offsetOf(Node->getSubStmt()->getBeginLoc());
  for (const Attr *Each : Node->getAttrs())
    Start = std::min(Start, offsetOf(Each->getLocation()));
  if (Node->getAttrLoc().isValid())
    Start = std::min(Start, offsetOf(Node->getAttrLoc()));
  StringRef Before = text().take_front(Start);
  size_t Line = Before.rfind('\n') + 1;
  return text().substr(Line).ltrim().starts_with("#") ? Line : Start;
}

StringRef Syntax::text() const {
  const SourceManager &Sources = Context.getSourceManager();
  return Sources.getBufferData(Sources.getMainFileID());
}

std::optional<LoopParts> LoopParts::of(const Stmt *Node, const ASTContext &Context) {
  if (const auto *For = dyn_cast<ForStmt>(Node))
    return LoopParts{For->getInit(), For->getCond(), For->getInc(), For->getBody()};
  if (const auto *While = dyn_cast<WhileStmt>(Node))
    return LoopParts{nullptr, While->getCond(), nullptr, While->getBody()};
  const auto *Do = dyn_cast<DoStmt>(Node);
  bool Repeats = true;
  if (!Do || (Do->getCond()->EvaluateAsBooleanCondition(Repeats, Context) && !Repeats))
    return std::nullopt;
  return LoopParts{nullptr, Do->getCond(), nullptr, Do->getBody()};
}

void walk(const Stmt *Root, llvm::function_ref<bool(const Stmt *)> Visit) {
  SmallVector<const Stmt *> Pending{Root};
  while (!Pending.empty()) {
    const Stmt *Node = Pending.pop_back_val();
    if (!Node || !Visit(Node))
      continue;
    size_t Before = Pending.size();
    llvm::append_range(Pending, Node->children());
    std::reverse(Pending.begin() + Before, Pending.end());
  }
}

const VarDecl *variableIn(const Expr *Node) {
  const auto *Reference = dyn_cast<DeclRefExpr>(Node->IgnoreParenImpCasts());
  return Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
}

} // namespace specc
