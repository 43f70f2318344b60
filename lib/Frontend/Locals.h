// How one function uses its local variables, and so how each must reach a task.
#ifndef SPECC_FRONTEND_LOCALS_H
#define SPECC_FRONTEND_LOCALS_H

#include "Frontend/Syntax.h"

#include <clang/Analysis/CFG.h>
#include <llvm/ADT/DenseSet.h>

namespace specc {

class Locals {
public:
  Locals(const Syntax &Source, const clang::FunctionDecl &Function);

  struct Use {
    const clang::DeclRefExpr *Reference = nullptr;
    unsigned Offset = 0;
    bool Modifies = false;
  };
  /// Of variables that are declared in the function, in order.
  llvm::ArrayRef<Use> usesIn(Span Part) const;

  bool isAddressTaken(const clang::VarDecl *Variable) const {
    return AddressTaken.contains(Variable);
  }
  /// `Repeated` is the loop less its first clause.
  Passing passing(const clang::VarDecl *Variable, const clang::Stmt *Loop, Span Repeated) const;

private:
  struct Event {
    const clang::VarDecl *Variable;
    unsigned Offset;
    bool Overwrites;
  };

  void collectUses(const clang::FunctionDecl &Function);
  void collectEvents();
  /// Whether the value at the start of an iteration may be read inside the loop
  /// or, if `After`, whether any value that the loop leaves may be read outside.
  bool isRead(const clang::VarDecl *Variable, const clang::Stmt *Loop, Span Repeated,
              bool After) const;

  const Syntax &Source;
  std::vector<Use> Uses;
  llvm::DenseSet<const clang::VarDecl *> AddressTaken;
  llvm::DenseSet<const clang::Expr *> AssignmentTargets;
  /// The flow graph leaves out some of their uses, such as array lengths behind a pointer.
  llvm::DenseSet<const clang::VarDecl *> Unplaced;
  /// Null if the function is too large to search.
  std::unique_ptr<clang::CFG> Flow;
  std::vector<std::vector<Event>> EventsByBlock;
  llvm::DenseMap<const clang::Stmt *, const clang::CFGBlock *> BackEdges;
};

} // namespace specc

#endif
