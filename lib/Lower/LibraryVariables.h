// `errno`, the standard streams and the tables of ctype.h lie elsewhere in each process, so a
// task must not use or keep their addresses.
#ifndef SPECC_LOWER_LIBRARYVARIABLES_H
#define SPECC_LOWER_LIBRARYVARIABLES_H

#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace specc {

/// Marks the loads and stores that may reach `errno` through a pointer that was kept.
void markIndirectErrno(llvm::Module &Code);

/// For a load or a store of a bare copy, which it may erase.
void replaceLibraryVariable(llvm::Instruction &Access);

/// For a call that returns a table: whether its address serves for more than look-ups.
bool keepsTable(const llvm::CallBase &Call);

} // namespace specc

#endif
