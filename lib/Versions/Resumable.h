// Makes a strand run a given number of positions at a call, as `specc_strand_state` describes.
#ifndef SPECC_VERSIONS_RESUMABLE_H
#define SPECC_VERSIONS_RESUMABLE_H

#include "IR/FunctionEditor.h"

namespace specc {

/// `Header` is that of its loop, whose other exits than the latch only its last position takes.
/// What it keeps between calls goes after its state. Returns where that ends.
unsigned makeResumable(llvm::Function &Code, llvm::BasicBlock &Header, unsigned StateOffset,
                       FunctionEditor &Tools);

} // namespace specc

#endif
