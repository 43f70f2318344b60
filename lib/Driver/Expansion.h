// Replaces a unit's pragmas with the C that they stand for.
#ifndef SPECC_DRIVER_EXPANSION_H
#define SPECC_DRIVER_EXPANSION_H

#include "Driver/Unit.h"

namespace specc {

/// Warns of each pragma that it must ignore. Other compilers ignore them all, so
/// none is an error.
llvm::Expected<Unit> expandPragmas(const Unit &Source);

} // namespace specc

#endif
