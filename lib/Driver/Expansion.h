// Replaces a unit's pragmas, and its loops made of jumps, with the C that they stand for.
#ifndef SPECC_DRIVER_EXPANSION_H
#define SPECC_DRIVER_EXPANSION_H

#include "Driver/Unit.h"

namespace specc {

/// Warns of each pragma that it must ignore. Other compilers ignore them all, so
/// none is an error.
llvm::Expected<Unit> expand(const Unit &Source);

/// Its first step, in silence. `Added` gets the stretches of the text that the pragmas put in.
llvm::Expected<Unit> expandPragmas(const Unit &Source, std::vector<Span> &Added);
/// Its second step, which changes only the bodies of functions.
void expandJumps(Unit &Source);

} // namespace specc

#endif
