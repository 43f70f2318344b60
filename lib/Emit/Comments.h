// Tells the reader of printed C where each function comes from, and what it is for.
#ifndef SPECC_EMIT_COMMENTS_H
#define SPECC_EMIT_COMMENTS_H

#include "Emit/Print.h"
#include "Graph/Program.h"

namespace specc {

/// A C comment, with no line break at its end.
std::string commentOn(const llvm::Function &Code, const Program &Whole);

/// The versions of each block stand together, and the functions that they call come last.
void sortForReading(decltype(PrintedCode::Functions) &Functions);

} // namespace specc

#endif
