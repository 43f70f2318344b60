// Keeps the program's names, the C library's and the runtime's apart.
#ifndef SPECC_DRIVER_SYMBOLS_H
#define SPECC_DRIVER_SYMBOLS_H

#include "Driver/Linkage.h"

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace specc {

/// Whether code outside the module may use its external names.
bool isOpenWorld(const llvm::Module &Code, const Linkage &Given);

/// A program may define `read` or `send` for its own ends, and the runtime must
/// still get the C library's. Fails where that cannot be had.
llvm::Error separateSymbols(llvm::Module &Code, const Linkage &Given, bool OpenWorld);

/// Marks the functions that the link replaces, ahead of each lowering pass, since the optimizer
/// declares more of them as it goes: `printf` becomes `puts`.
void addMarkingPasses(llvm::PassBuilder &Builder, const Linkage &Given);

} // namespace specc

#endif
