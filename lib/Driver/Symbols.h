// Keeps the program's names and the runtime's apart.
#ifndef SPECC_DRIVER_SYMBOLS_H
#define SPECC_DRIVER_SYMBOLS_H

#include "Driver/Options.h"

namespace llvm {
class Module;
} // namespace llvm

namespace specc {

/// A program may define `read` or `send` for its own ends, and the runtime must
/// still get the C library's. Fails where that cannot be had.
llvm::Error separateSymbols(llvm::Module &Code, const Words &ForeignFiles, bool OpenWorld);

} // namespace specc

#endif
