// Gives loops that are made of jumps the form that the rest of the compiler knows.
//
//   next: work();                       next: for (;;) { work();
//   if (++i < n) goto next;    becomes  if (++i < n) goto specc_again_7; break; specc_again_7:; }
//
// A task is a copy of its loop, with labels of its own. So where a counted loop holds a computed
// `goto`, labels get numbers in place of addresses, and the jump becomes a `switch`.
//
// No edit adds a line. A loop is left alone if braces around it would change the meaning of a
// declaration, a compound literal, a `break` or a `continue`.
#ifndef SPECC_FRONTEND_GOTOS_H
#define SPECC_FRONTEND_GOTOS_H

#include <llvm/ADT/StringRef.h>

#include <string>

namespace clang {
class ASTContext;
} // namespace clang

namespace specc {

/// A quick look at preprocessed text. If false, `structureGotos` would change nothing.
bool mayLoopWithGoto(llvm::StringRef Text);

/// The text of the tree's file, with those edits.
std::string structureGotos(clang::ASTContext &Context);

} // namespace specc

#endif
