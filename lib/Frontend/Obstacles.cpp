#include "Frontend/Obstacles.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>

using namespace clang;

namespace specc {
namespace {

bool isFrameBound(StringRef Callee) {
  return Callee.contains("alloca") || Callee.ends_with("frame_address") ||
         Callee.ends_with("return_address") || Callee.ends_with("va_start");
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

/// Whether the statement makes a compound literal that belongs to the block around it, and does
/// more with it than take its value.
bool keepsLiteral(const Stmt *Root) {
  bool Found = false;
  walk(Root, [&](const Stmt *Node) {
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Node);
        Cast && Cast->getCastKind() == CK_LValueToRValue)
      if (const auto *Copied = dyn_cast<CompoundLiteralExpr>(Cast->getSubExpr()->IgnoreParens())) {
        Found |= keepsLiteral(Copied->getInitializer());
        return false;
      }
    Found |= isa<CompoundLiteralExpr>(Node);
    return !isa<CompoundStmt>(Node);
  });
  return Found;
}

} // namespace

std::optional<Refusal> findObstacle(const Syntax &Source, const Stmt *Node, const LoopParts &Loop) {
  if (hasJumpInHeader(Loop))
    return Refusal{Reason::JumpInHeader, ""};
  // Before C99, neither a loop nor its body is a block.
  if (Source.context().getLangOpts().C99
          ? keepsLiteral(Loop.Condition) || keepsLiteral(Loop.Increment)
          : keepsLiteral(Node))
    return Refusal{Reason::FrameBound, "a compound literal that outlives the iteration"};

  std::optional<Refusal> Found;
  llvm::DenseSet<const Stmt *> OwnCases;
  walk(Node, [&](const Stmt *Part) {
    if (const auto *Switch = dyn_cast<SwitchStmt>(Part))
      for (const SwitchCase *Case = Switch->getSwitchCaseList(); Case;
           Case = Case->getNextSwitchCase())
        OwnCases.insert(Case);
    if (isa<SwitchCase>(Part) && !OwnCases.contains(Part))
      Found = {Reason::CaseLabel, ""};
    const auto *Asm = dyn_cast<GCCAsmStmt>(Part);
    if (isa<IndirectGotoStmt, AddrLabelExpr>(Part) || (Asm && Asm->isAsmGoto()))
      Found = {Reason::ComputedGoto, ""};
    else if (Asm && Asm->getAsmString()->getString().contains(':'))
      Found = {Reason::FrameBound, "an assembler label"};
    if (const auto *Call = dyn_cast<CallExpr>(Part))
      if (const FunctionDecl *Callee = Call->getDirectCallee();
          Callee && Callee->getBuiltinID() != 0 && isFrameBound(Callee->getName()))
        Found = {Reason::FrameBound, Callee->getName().str()};
    if (const auto *Attributed = dyn_cast<AttributedStmt>(Part);
        Attributed && hasSpecificAttr<MustTailAttr>(Attributed->getAttrs()))
      Found = {Reason::FrameBound, "musttail"};
    return !Found;
  });
  return Found;
}

std::optional<Refusal> findObstacle(const FunctionDecl &Function) {
  std::optional<Refusal> Found;
  walk(Function.getBody(), [&](const Stmt *Node) {
    const auto *Call = dyn_cast<CallExpr>(Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    if (Callee && (Callee->hasAttr<ReturnsTwiceAttr>() || Callee->getName() == "__builtin_setjmp"))
      Found = {Reason::ReturnsTwice, Callee->getName().str()};
    return true;
  });
  return Found;
}

} // namespace specc
