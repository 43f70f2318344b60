// Shares the last and longest part of a compilation between processes.
//
// Once the versions of the blocks exist, the compiler forks. Each process optimizes some of the
// functions and writes an object with only those. Until then it keeps the others unchanged, so
// that every analysis sees the whole program.
#ifndef SPECC_DRIVER_BACKENDS_H
#define SPECC_DRIVER_BACKENDS_H

#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/Error.h>

#include <string>
#include <sys/types.h>
#include <vector>

namespace llvm {
class Module;
class PassBuilder;
} // namespace llvm

namespace specc {

class ScratchFolder;

class Backends {
public:
  /// After the lowering passes.
  void addPasses(llvm::PassBuilder &Builder);
  /// Writes this process's object, and returns the paths of all. Only the first process returns.
  llvm::Expected<std::vector<std::string>> join(llvm::Expected<std::string> Object,
                                                const ScratchFolder &Scratch);

private:
  struct Definition {
    llvm::WeakVH Symbol;
    std::string Name;
    unsigned Owner = 0;
  };

  /// Returns the number of processes.
  unsigned assign(llvm::Module &Code);
  void fork(llvm::Module &Code);
  void keepOwn(llvm::Module &Code) const;

  std::vector<Definition> Definitions;
  std::vector<pid_t> Children;
  unsigned Self = 0;
};

} // namespace specc

#endif
