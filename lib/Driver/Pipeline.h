// From preprocessed files to the objects of a parallel program:
//
//   pragmas -> blocks -> master and slave sources -> one module -> sequences
//     -> plan and versions -> tables
#ifndef SPECC_DRIVER_PIPELINE_H
#define SPECC_DRIVER_PIPELINE_H

#include "Driver/Linkage.h"
#include "Driver/Unit.h"
#include "Graph/BlockGraph.h"

namespace specc {

struct Translation {
  Program Whole;
  /// Made only if the command asks for it.
  BlockGraph Graph;
  /// The generated C, by file name.
  std::vector<std::pair<std::string, std::string>> Sources;
  Words Objects;
};

/// An error means that the program must be built sequentially, and says why.
llvm::Expected<Translation> translate(const Linkage &Given, const Options &Command,
                                      const ScratchFolder &Scratch);

} // namespace specc

#endif
