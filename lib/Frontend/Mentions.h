// Finds what must be spelt differently when a part of a function is copied into a task.
#ifndef SPECC_FRONTEND_MENTIONS_H
#define SPECC_FRONTEND_MENTIONS_H

#include "Frontend/Syntax.h"

namespace specc {

/// All but the variables, which `Locals` finds, and the pragmas.
std::vector<Mention> findMentions(const Syntax &Source, const clang::FunctionDecl &Function);

/// A call such as `__builtin_object_size` that is left for the optimizer to answer.
bool isQuery(const clang::Stmt *Node);

} // namespace specc

#endif
