// Divides a file into loop, branch and function blocks.
#ifndef SPECC_FRONTEND_BLOCKS_H
#define SPECC_FRONTEND_BLOCKS_H

#include "Graph/Outline.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace specc {

/// Adds the blocks of a preprocessed file to the program, and returns the
/// outlines of the loops that can become tasks.
FileOutline findBlocks(clang::ASTContext &Context, Program &Whole);

} // namespace specc

#endif
