// From preprocessed files to the objects of a parallel program:
//
//   pragmas -> blocks -> master and slave sources -> one module -> sequences
//     -> plan and versions -> tables
#ifndef SPECC_DRIVER_PIPELINE_H
#define SPECC_DRIVER_PIPELINE_H

#include "Driver/Linkage.h"
#include "Driver/Unit.h"
#include "Graph/BlockGraph.h"

namespace llvm {
class Module;
} // namespace llvm

namespace specc {

struct Translation {
  Program Whole;
  /// Made only if the command asks for it.
  BlockGraph Graph;
  Words Objects;
};

/// An error means that the program must be built sequentially, and says why.
llvm::Expected<Translation> translate(const Linkage &Given, const Options &Command,
                                      const ScratchFolder &Scratch);

/// Sees the module between the steps, and may change it.
struct Onlooker {
  virtual ~Onlooker() = default;
  virtual void compiled(size_t UnitIndex, FileOutline Outline, llvm::Module &Code) = 0;
  virtual void merged(llvm::Module &Code) = 0;
  /// The sequences have their stages, and nothing is inlined yet.
  virtual void staged(llvm::Module &Code) = 0;
  /// The versions exist, and nothing is vectorized yet.
  virtual void lowered(llvm::Module &Code, const Program &Whole) = 0;
};

/// The same steps as far as the versions, and no object. The units must be expanded.
llvm::Error deriveOnly(llvm::ArrayRef<Unit> Units, const Linkage &Given, const Options &Command,
                       Onlooker &Watching);

} // namespace specc

#endif
