// Lays out a loop's frame, and spells the declarations that let its text compile
// in a function of its own.
#ifndef SPECC_ANALYSIS_FRAMES_H
#define SPECC_ANALYSIS_FRAMES_H

#include "Analysis/Locals.h"

namespace specc {

/// The declarations that are visible at a point, outermost scope first.
using Scopes = std::vector<std::vector<const clang::Decl *>>;

/// Fills in the captures, the declarations, the return slot and the frame.
std::optional<Refusal> layOutFrame(const Syntax &Source, const clang::FunctionDecl &Function,
                                   const Locals &Variables, const Scopes &Visible,
                                   const clang::Stmt *Loop, LoopOutline &Outline, Block &Subject);

} // namespace specc

#endif
