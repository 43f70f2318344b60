// Keeps the program's names and the runtime's apart.
#ifndef SPECC_DRIVER_SYMBOLS_H
#define SPECC_DRIVER_SYMBOLS_H

#include "Driver/Linkage.h"
#include "Driver/Options.h"

namespace llvm {
class Module;
} // namespace llvm

namespace specc {

/// Empty unless the file is an object or a shared library.
llvm::StringSet<> globalSymbolsOf(const llvm::object::Binary &File, bool Defined);

/// Whether code outside the module may use its external names.
bool isOpenWorld(const llvm::Module &Code, const Linkage &Given, const Options &Command);

/// A program may define `read` or `send` for its own ends, and the runtime must
/// still get the C library's. Fails where that cannot be had.
llvm::Error separateSymbols(llvm::Module &Code, const Linkage &Given, bool OpenWorld);

} // namespace specc

#endif
