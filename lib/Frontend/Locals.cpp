#include "Frontend/Locals.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/BitVector.h>

using namespace clang;

namespace specc {
namespace {

/// Each variable of each loop costs one search of the flow graph.
constexpr unsigned MostFlowBlocks = 4000;

/// The variable that an lvalue is, or is a member of.
const DeclRefExpr *wholeVariableOf(const Expr *Place) {
  Place = Place->IgnoreParens();
  for (const MemberExpr *Member = nullptr;
       (Member = dyn_cast<MemberExpr>(Place)) && !Member->isArrow();)
    Place = Member->getBase()->IgnoreParens();
  return dyn_cast<DeclRefExpr>(Place);
}

/// Unlike `walk`, this also sees the expressions inside types. A reference that
/// no parent accounts for gives the variable's address away.
struct UseFinder : RecursiveASTVisitor<UseFinder> {
  std::vector<const DeclRefExpr *> References;
  /// True if modified.
  llvm::DenseMap<const DeclRefExpr *, bool> ByValue;
  llvm::DenseSet<const Expr *> AssignmentTargets;

  llvm::DenseSet<const DeclRefExpr *> Addressed;
  /// They lie in operands that may not be evaluated, though the flow graph has them.
  llvm::DenseSet<const Expr *> Uncertain;

  void note(const Expr *Place, bool Modifies) { ByValue[wholeVariableOf(Place)] = Modifies; }
  void doubtAssignmentsIn(const Stmt *Operands) {
    walk(Operands, [&](const Stmt *Node) {
      if (const auto *Binary = dyn_cast<BinaryOperator>(Node))
        Uncertain.insert(Binary->getLHS()->IgnoreParens());
      return true;
    });
  }

  // NOLINTBEGIN(readability-identifier-naming)
  bool VisitDeclRefExpr(DeclRefExpr *Node) {
    const auto *Variable = dyn_cast<VarDecl>(Node->getDecl());
    if (Variable && Variable->isLocalVarDeclOrParm() && !Variable->hasExternalStorage())
      References.push_back(Node);
    return true;
  }
  bool VisitImplicitCastExpr(ImplicitCastExpr *Node) {
    if (Node->getCastKind() == CK_LValueToRValue)
      note(Node->getSubExpr(), false);
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *Node) {
    if (Node->isAssignmentOp())
      note(Node->getLHS(), true);
    if (Node->getOpcode() == BO_Assign && !Uncertain.contains(Node->getLHS()->IgnoreParens()))
      AssignmentTargets.insert(Node->getLHS()->IgnoreParens());
    return true;
  }
  bool VisitGenericSelectionExpr(GenericSelectionExpr *Node) {
    doubtAssignmentsIn(Node);
    return true;
  }
  bool VisitCallExpr(CallExpr *Node) {
    if (Node->getBuiltinCallee() != 0)
      doubtAssignmentsIn(Node);
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator *Node) {
    if (Node->isIncrementDecrementOp())
      note(Node->getSubExpr(), true);
    else if (Node->getOpcode() == UO_AddrOf)
      Addressed.insert(wholeVariableOf(Node->getSubExpr()));
    return true;
  }
  bool VisitUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *Node) {
    if (!Node->isArgumentType())
      note(Node->getArgumentExpr(), false);
    return true;
  }
  bool VisitTypeOfExprTypeLoc(TypeOfExprTypeLoc Type) {
    note(Type.getUnderlyingExpr(), false);
    return true;
  }
  /// Both forms: only one has the conversions, and only the other may have every
  /// initializer.
  bool TraverseInitListExpr(InitListExpr *List) {
    if (const InitListExpr *Meant = List->isSemanticForm() ? List : List->getSemanticForm())
      walk(Meant, [&](const Stmt *Node) {
        const auto *Cast = dyn_cast<ImplicitCastExpr>(Node);
        if (Cast && Cast->getCastKind() == CK_LValueToRValue)
          note(Cast->getSubExpr(), false);
        return true;
      });
    return RecursiveASTVisitor::TraverseInitListExpr(List);
  }
  // NOLINTEND(readability-identifier-naming)
};

/// Clang takes a switch that names every enumerator to have no other way out. C does not.
SmallVector<const CFGBlock *> successorsOf(const CFGBlock &Part) {
  SmallVector<const CFGBlock *> All;
  for (const CFGBlock::AdjacentBlock &Next : Part.succs())
    All.append({Next.getReachableBlock(), Next.getPossiblyUnreachableBlock()});
  return All;
}

} // namespace

Locals::Locals(const Syntax &Source, const FunctionDecl &Function) : Source(Source) {
  collectUses(Function);
  CFG::BuildOptions Options;
  Options.setAllAlwaysAdd();
  Options.PruneTriviallyFalseEdges = false;
  Flow = CFG::buildCFG(&Function, Function.getBody(), &Source.context(), Options);
  if (Flow && Flow->size() <= MostFlowBlocks)
    collectEvents();
}

void Locals::collectUses(const FunctionDecl &Function) {
  UseFinder Finder;
  traverse(Finder, Function.getBody(), Function);
  for (const DeclRefExpr *Reference : Finder.References) {
    auto Found = Finder.ByValue.find(Reference);
    // Where Clang folds a constant, as in an array's length, it may leave no conversion.
    bool IsConstant = Reference->getType().isConstQualified() && Reference->getType()->isRealType();
    if (IsConstant ? Finder.Addressed.contains(Reference) : Found == Finder.ByValue.end())
      AddressTaken.insert(cast<VarDecl>(Reference->getDecl()));
    Uses.push_back({Reference, Source.offsetOf(Reference->getLocation()),
                    Found != Finder.ByValue.end() && Found->second});
  }
  std::ranges::sort(Uses, {}, &Use::Offset);
  Uses.erase(std::ranges::unique(Uses, {}, &Use::Offset).begin(), Uses.end());
  AssignmentTargets = std::move(Finder.AssignmentTargets);
}

void Locals::collectEvents() {
  EventsByBlock.resize(Flow->getNumBlockIDs());
  llvm::DenseSet<const Stmt *> Placed;
  for (const CFGBlock *Part : *Flow) {
    if (Part->getLoopTarget())
      BackEdges[Part->getLoopTarget()] = Part;
    auto Add = [&](const Decl *Subject, const Stmt *Node, bool Overwrites) {
      if (const auto *Variable = dyn_cast_or_null<VarDecl>(Subject))
        EventsByBlock[Part->getBlockID()].push_back(
            {Variable, Source.offsetOf(Node->getBeginLoc()), Overwrites});
    };
    for (const CFGElement &Element : *Part) {
      std::optional<CFGStmt> Step = Element.getAs<CFGStmt>();
      const Stmt *Node = Step ? Step->getStmt() : nullptr;
      if (const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Node)) {
        Placed.insert(Reference);
        if (!AssignmentTargets.contains(Reference))
          Add(Reference->getDecl(), Node, false);
      } else if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(Node)) {
        if (AssignmentTargets.contains(Binary->getLHS()->IgnoreParens()))
          Add(variableIn(Binary->getLHS()), Node, true);
      } else if (const auto *Declaration = dyn_cast_or_null<DeclStmt>(Node)) {
        Add(*Declaration->decl_begin(), Node, true);
      }
    }
  }
  for (const Use &Each : Uses)
    if (!Placed.contains(Each.Reference) && Each.Reference->isNonOdrUse() != NOUR_Unevaluated)
      Unplaced.insert(cast<VarDecl>(Each.Reference->getDecl()));
}

ArrayRef<Locals::Use> Locals::usesIn(Span Part) const {
  auto First = std::ranges::lower_bound(Uses, Part.Begin, {}, &Use::Offset);
  auto Last = std::ranges::lower_bound(Uses, Part.End, {}, &Use::Offset);
  return {std::to_address(First), std::to_address(Last)};
}

bool Locals::isRead(const VarDecl *Variable, const Stmt *Loop, Span Repeated, bool After) const {
  const CFGBlock *BackEdge = BackEdges.lookup(Loop);
  if (!BackEdge || Unplaced.contains(Variable))
    return true;
  llvm::BitVector Seen(Flow->getNumBlockIDs());
  SmallVector<const CFGBlock *> Pending = successorsOf(*BackEdge);
  while (!Pending.empty()) {
    const CFGBlock *Part = Pending.pop_back_val();
    if (!Part || Seen[Part->getBlockID()])
      continue;
    Seen.set(Part->getBlockID());
    bool Overwritten = false;
    for (const Event &Step : EventsByBlock[Part->getBlockID()]) {
      bool Inside = Repeated.contains(Step.Offset);
      if (Overwritten || Step.Variable != Variable || (After && Inside))
        continue;
      if (!Step.Overwrites && Inside != After)
        return true;
      Overwritten = Step.Overwrites;
    }
    if (!Overwritten)
      llvm::append_range(Pending, successorsOf(*Part));
  }
  return false;
}

Passing Locals::passing(const VarDecl *Variable, const Stmt *Loop, Span Repeated) const {
  QualType Type = Variable->getType();
  if (AddressTaken.contains(Variable) || !Variable->hasLocalStorage() ||
      Variable->hasAttr<CleanupAttr>() || Type->isArrayType() || Type.isVolatileQualified() ||
      Type->isAtomicType())
    return Passing::ByAddress;
  if (llvm::none_of(usesIn(Repeated), [&](const Use &Inside) {
        return Inside.Modifies && Inside.Reference->getDecl() == Variable;
      }))
    return Passing::Input;
  if (isRead(Variable, Loop, Repeated, false))
    return Type->isRecordType() ? Passing::InFrame : Passing::Carried;
  return isRead(Variable, Loop, Repeated, true) ? Passing::InFrame : Passing::Private;
}

} // namespace specc
