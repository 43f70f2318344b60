// Relates Clang's syntax tree to the preprocessed text that it was read from.
#ifndef SPECC_FRONTEND_SYNTAX_H
#define SPECC_FRONTEND_SYNTAX_H

#include "Graph/Outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace specc {

class Syntax {
public:
  explicit Syntax(clang::ASTContext &Context) : Context(Context) {}

  clang::ASTContext &context() const { return Context; }
  unsigned offsetOf(clang::SourceLocation Where) const;
  /// The place in the user's own file.
  Location locationOf(clang::SourceLocation Where) const;
  Location locationOf(unsigned Offset) const;
  Span spanOf(clang::SourceRange Range) const;
  /// Empty for null.
  Span spanOf(const clang::Stmt *Node) const;
  /// With the semicolon that ends it.
  Span statementSpan(const clang::Stmt *Node) const;
  /// The offset of the first pragma or attribute.
  unsigned startOfHints(const clang::AttributedStmt *Node) const;
  llvm::StringRef text() const;
  llvm::StringRef text(Span Part) const { return text().slice(Part.Begin, Part.End); }

private:
  clang::ASTContext &Context;
};

/// The parts that `for`, `while` and `do` have in common.
struct LoopParts {
  const clang::Stmt *Init = nullptr;
  const clang::Expr *Condition = nullptr;
  const clang::Expr *Increment = nullptr;
  const clang::Stmt *Body = nullptr;

  /// Nothing for other statements, and for `do ... while (0)`.
  static std::optional<LoopParts> of(const clang::Stmt *Node, const clang::ASTContext &Context);
};

/// Visits a tree from the top, in source order, going below the nodes for which
/// `Visit` returns true. Long expressions do not overflow the stack.
void walk(const clang::Stmt *Root, llvm::function_ref<bool(const clang::Stmt *)> Visit);

/// A `RecursiveASTVisitor` misses the tags that are defined inside expressions.
template <typename Visitor>
void traverse(Visitor &Finder, const clang::Stmt *Root, const clang::FunctionDecl &Function) {
  Finder.TraverseStmt(const_cast<clang::Stmt *>(Root));
  for (clang::Decl *Each : Function.decls())
    if (llvm::isa<clang::TagDecl>(Each))
      Finder.TraverseDecl(Each);
}

/// The variable that the expression names, if it does no more than that.
const clang::VarDecl *variableIn(const clang::Expr *Node);

} // namespace specc

#endif
