// What keeps a loop from moving to a function of its own.
#ifndef SPECC_FRONTEND_OBSTACLES_H
#define SPECC_FRONTEND_OBSTACLES_H

#include "Frontend/Syntax.h"

namespace specc {

std::optional<Refusal> findObstacle(const Syntax &Source, const clang::Stmt *Node,
                                    const LoopParts &Loop);

/// One that holds for all of the function's loops.
std::optional<Refusal> findObstacle(const clang::FunctionDecl &Function);

} // namespace specc

#endif
