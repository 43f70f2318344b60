#include "Frontend/Agreement.h"

#include <clang/AST/Expr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/ADT/Hashing.h>

using namespace clang;

namespace specc {
namespace {

/// The token that tells an expression from the others of its class. Never an operand's.
SourceLocation anchorOf(const Expr *Node) {
  if (isa<ArraySubscriptExpr, CallExpr, ExtVectorElementExpr>(Node))
    return Node->getEndLoc();
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Node))
    return Choice->getQuestionLoc();
  if (isa<ImplicitCastExpr, ConstantExpr, ImplicitValueInitExpr, InitListExpr, OpaqueValueExpr>(
          Node))
    return {};
  if (const auto *Member = dyn_cast<MemberExpr>(Node);
      Member && !Member->getMemberDecl()->getIdentifier())
    return {};
  return Node->getExprLoc();
}

llvm::hash_code layoutOf(QualType Type, const ASTContext &Context) {
  if (Type->isIncompleteType() || Type->isFunctionType() || Type->isPlaceholderType() ||
      !Type->isConstantSizeType())
    return 0;
  TypeInfo Info = Context.getTypeInfo(Type);
  llvm::hash_code Layout =
      llvm::hash_combine(Info.Width, Info.Align, Type->isFloatingType(),
                         Type->isSignedIntegerOrEnumerationType(), Type.isVolatileQualified());
  if (const RecordDecl *Record = Type->getAsRecordDecl())
    for (const FieldDecl *Field : Record->fields())
      Layout = llvm::hash_combine(Layout, Context.getFieldOffset(Field));
  return Layout;
}

llvm::hash_code meaningOf(const Expr *Node, const ASTContext &Context) {
  QualType Type = Node->getType();
  llvm::hash_code Meaning = layoutOf(Type, Context);
  auto Add = [&](const auto &Fact) { Meaning = llvm::hash_combine(Meaning, Fact); };
  if (Type->isPointerType())
    Add(layoutOf(Type->getPointeeType(), Context));
  if (Type->hasFloatingRepresentation())
    Add(Node->getFPFeaturesInEffect(Context.getLangOpts()).getAsOpaqueInt());
  if (Expr::EvalResult Value;
      isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr, TypeTraitExpr, DeclRefExpr>(Node) &&
      Node->EvaluateAsInt(Value, Context))
    Add(Value.Val.getInt());
  if (const auto *Member = dyn_cast<MemberExpr>(Node))
    Add(Context.getFieldOffset(Member->getMemberDecl()));
  else if (const auto *Selection = dyn_cast<GenericSelectionExpr>(Node))
    Add(Selection->getResultIndex());
  else if (const auto *Choice = dyn_cast<ChooseExpr>(Node))
    Add(Choice->isConditionTrue());
  else if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
    Add(isa<EnumConstantDecl>(Reference->getDecl()) || !Reference->getDecl()->hasLinkage());
  return Meaning;
}

using Key = std::pair<unsigned, unsigned>;

void visitCopies(const Syntax &Source, const FunctionDecl &Function, OriginOf Origin,
                 llvm::function_ref<void(Key, const Expr *)> Visit) {
  walk(Function.getBody(), [&](const Stmt *Node) {
    const auto *Value = dyn_cast<Expr>(Node);
    SourceLocation Anchor = Value ? anchorOf(Value) : SourceLocation();
    if (Anchor.isValid())
      if (std::optional<unsigned> Offset = Origin(Source.offsetOf(Anchor)))
        Visit({*Offset, Node->getStmtClass()}, Value);
    return true;
  });
}

} // namespace

std::vector<Span> findDisagreements(ASTContext &Generated, OriginOf Origin) {
  Syntax Source(Generated);
  std::vector<Span> Found;
  const FunctionDecl *Unread = nullptr;
  llvm::DenseMap<Key, const Expr *> Originals;
  for (const Decl *Each : Generated.getTranslationUnitDecl()->decls()) {
    const auto *Function = dyn_cast<FunctionDecl>(Each);
    if (!Function || !Function->doesThisDeclarationHaveABody())
      continue;
    if (!Function->getName().starts_with("specc_native_")) {
      Unread = Function;
      continue;
    }
    if (Unread)
      visitCopies(Source, *std::exchange(Unread, nullptr), Origin,
                  [&](Key Place, const Expr *Node) { Originals[Place] = Node; });
    size_t Before = Found.size();
    visitCopies(Source, *Function, Origin, [&](Key Place, const Expr *Node) {
      const Expr *Original = Originals.lookup(Place);
      if (Found.size() == Before && Original &&
          meaningOf(Node, Generated) != meaningOf(Original, Generated))
        Found.push_back(Source.spanOf(Node));
    });
  }
  return Found;
}

} // namespace specc
