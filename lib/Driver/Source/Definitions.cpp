#include "Driver/Source/Definitions.h"

#include "Driver/Clang.h"
#include "Driver/Expansion.h"
#include "Frontend/Syntax.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Lexer.h>

using namespace clang;

namespace specc {
namespace {

std::vector<Span> tokensOf(std::string Text, ArrayRef<Span> Added, const LangOptions &Language) {
  for (Span Each : Added)
    std::fill(Text.begin() + Each.Begin, Text.begin() + Each.End, ' ');
  Lexer Tokens({}, Language, Text.data(), Text.data(), Text.data() + Text.size());
  std::vector<Span> Found;
  bool InDirective = false;
  Token Next;
  for (Tokens.LexFromRawLexer(Next); Next.isNot(tok::eof); Tokens.LexFromRawLexer(Next)) {
    if (Next.isAtStartOfLine())
      InDirective = Next.is(tok::hash);
    auto End = unsigned(Tokens.getBufferLocation() - Text.data());
    if (!InDirective)
      Found.push_back({End - Next.getLength(), End});
  }
  return Found;
}

FunctionDefinition describe(const FunctionDecl &Function, const Syntax &Source) {
  FunctionDefinition Made{Function.getName().str(), Source.spanOf(Function.getBody())};
  for (const ParmVarDecl *Each : Function.parameters())
    Made.Parameters.push_back(Each->getName().str());
  Made.ReturnsValue = !Function.getReturnType()->isVoidType();
  Made.CanForward =
      !Function.isVariadic() && !Function.isMultiVersion() && !Function.isNoReturn() &&
      !Function.hasAttr<NakedAttr>() && !Function.hasAttr<AlwaysInlineAttr>() &&
      !llvm::is_contained(Made.Parameters, "") && !llvm::is_contained(Made.Parameters, Made.Name);
  return Made;
}

Definitions findDefinitions(const Unit &Source, ArrayRef<Span> Added) {
  Definitions Found{.Added = Added};
  inspect(Source, [&](ASTContext &Context) {
    Syntax Text(Context);
    Found.Tokens = tokensOf(Source.Text, Added, Context.getLangOpts());
    for (const Decl *Each : Context.getTranslationUnitDecl()->decls()) {
      const auto *Function = dyn_cast<FunctionDecl>(Each);
      if (!Function || !Function->doesThisDeclarationHaveABody())
        continue;
      Found.Functions.push_back(describe(*Function, Text));
      for (const Decl *Local : Function->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Local); Variable && Variable->isStaticLocal())
          Found.Statics.push_back({(Function->getName() + "." + Variable->getName()).str(),
                                   Text.spanOf(SourceRange(std::max(
                                       Variable->getLocation(),
                                       Variable->getTypeSourceInfo()->getTypeLoc().getEndLoc())))});
    }
  });
  return Found;
}

/// The tokens inside a body that was rewritten are empty, at its start.
void moveTokens(const Definitions &Old, StringRef OldText, Definitions &New, StringRef NewText) {
  New.Tokens = Old.Tokens;
  New.Added = Old.Added;
  for (const auto &[Before, After] : llvm::zip(Old.Functions, New.Functions)) {
    if (OldText.slice(Before.Body.Begin, Before.Body.End) ==
        NewText.slice(After.Body.Begin, After.Body.End))
      continue;
    Span Inside{After.Body.Begin + 1, After.Body.Begin + (Before.Body.End - Before.Body.Begin) - 1};
    unsigned Growth = After.Body.End - 1 - Inside.End;
    for (Span &Each : llvm::concat<Span>(New.Tokens, New.Added))
      if (Inside.contains(Each.Begin))
        Each = {Inside.Begin, Inside.Begin};
      else if (Each.Begin >= Inside.End)
        Each = {Each.Begin + Growth, Each.End + Growth};
    New.Added.push_back({Inside.Begin, After.Body.End - 1});
  }
}

} // namespace

llvm::Expected<Definitions> expandAndDescribe(Unit &Source) {
  std::vector<Span> Added;
  if (llvm::Error Problem = expandPragmas(Source, Added).moveInto(Source))
    return Problem;
  Definitions Found = findDefinitions(Source, Added);
  std::string Before = Source.Text;
  expandJumps(Source);
  if (Source.Text == Before)
    return Found;
  Definitions Structured = findDefinitions(Source, {});
  moveTokens(Found, Before, Structured, Source.Text);
  return Structured;
}

} // namespace specc
