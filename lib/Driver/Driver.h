// specc first does all that Clang would. Then it adds each C file's unit to its object, and if a
// program was linked, replaces that with a parallel pair.
#ifndef SPECC_DRIVER_DRIVER_H
#define SPECC_DRIVER_DRIVER_H

#include "Driver/Options.h"

namespace specc {

/// Does what the command line asks.
llvm::Error execute(Options Command);

} // namespace specc

#endif
