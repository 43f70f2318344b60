// Lays out a loop's frame, and spells the declarations that let its text compile
// in a function of its own.
#ifndef SPECC_FRONTEND_FRAMES_H
#define SPECC_FRONTEND_FRAMES_H

#include "Frontend/Locals.h"

namespace specc {

/// The declarations that are visible at a point, outermost first.
using Scope = std::vector<const clang::NamedDecl *>;

/// Fills in the frame, and all that the outline says of it and of declarations. `Loop` has its
/// hints, if there are any.
std::optional<Refusal> layOutFrame(const Syntax &Source, const clang::FunctionDecl &Function,
                                   const Locals &Variables, const Scope &Visible,
                                   const clang::Stmt *Loop, LoopOutline &Outline, Block &Subject);

} // namespace specc

#endif
