// Checks that each expression in a task means what it does in the function that it was copied
// from: its type's layout, its constant value, its floating-point rules, and what its names are.
// A slip in outlining then leaves one loop sequential, and changes no result.
#ifndef SPECC_FRONTEND_AGREEMENT_H
#define SPECC_FRONTEND_AGREEMENT_H

#include "Frontend/Syntax.h"

namespace specc {

/// From an offset in the generated file to the one that it was copied from, if it is a copy.
using OriginOf = llvm::function_ref<std::optional<unsigned>(unsigned)>;

/// The expressions that differ, at most one in a task. Each task must follow its function.
std::vector<Span> findDisagreements(clang::ASTContext &Generated, OriginOf Origin);

} // namespace specc

#endif
