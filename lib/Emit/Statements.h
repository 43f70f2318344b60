// The body of a function as C statements, with `#line` for the lines of the source.
#ifndef SPECC_EMIT_STATEMENTS_H
#define SPECC_EMIT_STATEMENTS_H

#include "Emit/Scope.h"

namespace specc {

/// From its result's type to its last brace.
std::string printDefinition(const llvm::Function &Code, FileScope &File);

} // namespace specc

#endif
