// `errno` and the standard streams lie elsewhere in each process, so a task must not use their
// addresses.
#ifndef SPECC_OUTLINE_LIBRARYVARIABLES_H
#define SPECC_OUTLINE_LIBRARYVARIABLES_H

#include <array>
#include <llvm/IR/Instruction.h>
#include <llvm/IR/Module.h>

namespace specc {

/// By the argument of `specc_stream`, which stands for them in a task.
constexpr std::array StandardStreams{"stdin", "stdout", "stderr"};

/// Marks the loads and stores that may reach `errno` through a pointer that was kept.
void markIndirectErrno(llvm::Module &Code);

/// For a load or a store of a task body, which it may erase.
void replaceLibraryVariable(llvm::Instruction &Access);

} // namespace specc

#endif
