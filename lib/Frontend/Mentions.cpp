#include "Frontend/Mentions.h"

#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/Builtins.h>
#include <fmt/format.h>

using namespace clang;

namespace specc {
namespace {

std::string quote(const StringLiteral *Text) {
  std::string Literal;
  llvm::raw_string_ostream Stream(Literal);
  Text->outputString(Stream);
  return Literal;
}

/// Unlike `walk`, this also sees the expressions inside types and attributes.
struct MentionFinder : RecursiveASTVisitor<MentionFinder> {
  const Syntax &Source;
  std::vector<Mention> Found;

  void settle(const Expr *Node, std::string Text) {
    Found.push_back({Mention::Kind::Settled, Source.spanOf(Node), 0, std::move(Text), {}});
  }
  std::string typeOf(const Expr *Node) const {
    return Node->getType().getCanonicalType().getAsString();
  }
  bool settleInteger(const Expr *Node) {
    Expr::EvalResult Result;
    if (!Node->EvaluateAsInt(Result, Source.context()))
      return false;
    settle(Node, fmt::format("(({}){}UL)", typeOf(Node), Result.Val.getInt().getZExtValue()));
    return true;
  }

  // NOLINTBEGIN(readability-identifier-naming)
  bool VisitReturnStmt(ReturnStmt *Node) {
    Found.push_back({Mention::Kind::Return, Source.statementSpan(Node), 0, "",
                     Source.spanOf(Node->getRetValue())});
    return true;
  }
  bool VisitGotoStmt(GotoStmt *Node) {
    Found.push_back({Mention::Kind::Goto,
                     Source.statementSpan(Node),
                     Source.offsetOf(Node->getLabel()->getStmt()->getIdentLoc()),
                     Node->getLabel()->getName().str(),
                     {}});
    return true;
  }
  bool VisitPredefinedExpr(PredefinedExpr *Node) {
    settle(Node, fmt::format("(*(const __typeof__({0}) *){0})", quote(Node->getFunctionName())));
    return true;
  }
  bool VisitSourceLocExpr(SourceLocExpr *Node) {
    if (Node->isIntType()) {
      settleInteger(Node);
      return true;
    }
    APValue Value = Node->EvaluateInContext(Source.context(), nullptr);
    if (const auto *Text = dyn_cast<StringLiteral>(Value.getLValueBase().get<const Expr *>()))
      settle(Node, fmt::format("(({}){})", typeOf(Node), quote(Text)));
    return true;
  }
  /// The alignment of a variable belongs to its declaration, and not to its type.
  bool VisitUnaryExprOrTypeTraitExpr(UnaryExprOrTypeTraitExpr *Node) {
    if (!Node->isArgumentType() &&
        (Node->getKind() == UETT_AlignOf || Node->getKind() == UETT_PreferredAlignOf))
      settleInteger(Node);
    return true;
  }
  bool VisitCallExpr(CallExpr *Node) {
    if (!asksOptimizer(Node))
      return true;
    if (isQuery(Node))
      Found.push_back({Mention::Kind::Query, Source.spanOf(Node), 0, typeOf(Node), {}});
    else
      settleInteger(Node);
    return true;
  }
  bool VisitVarDecl(VarDecl *Variable) {
    if (Variable->isStaticLocal())
      Found.push_back({Mention::Kind::Static,
                       Source.spanOf(Variable->getLocation()),
                       Source.offsetOf(Variable->getLocation()),
                       "",
                       {}});
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

  static bool asksOptimizer(const CallExpr *Call) {
    unsigned Builtin = Call->getBuiltinCallee();
    return Builtin == Builtin::BI__builtin_object_size ||
           Builtin == Builtin::BI__builtin_dynamic_object_size ||
           Builtin == Builtin::BI__builtin_constant_p;
  }
};

} // namespace

bool isQuery(const Stmt *Node) {
  const auto *Call = dyn_cast<CallExpr>(Node);
  if (!Call || !MentionFinder::asksOptimizer(Call))
    return false;
  const ASTContext &Context = Call->getDirectCallee()->getASTContext();
  if (Call->getBuiltinCallee() == Builtin::BI__builtin_constant_p) {
    Expr::EvalResult Result;
    return !Call->EvaluateAsInt(Result, Context);
  }
  uint64_t Size = 0;
  return !Call->getArg(0)->tryEvaluateObjectSize(
      Size, const_cast<ASTContext &>(Context),
      Call->getArg(1)->EvaluateKnownConstInt(Context).getZExtValue());
}

std::vector<Mention> findMentions(const Syntax &Source, const FunctionDecl &Function) {
  MentionFinder Finder{{}, Source, {}};
  traverse(Finder, Function.getBody(), Function);
  return std::move(Finder.Found);
}

} // namespace specc
