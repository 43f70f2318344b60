// Derives the versions once more, for a master that another compiler builds from the user's text.
//
// The plan is proven of the module, and must hold for that text too:
//
// - The text owns the variables and the functions' addresses. So those of the module that are
//   static become external, and the optimizer leaves their layout alone.
// - A hook in the text must run only where the module has one. Leaving one out is always safe.
// - Printed code calls printed copies of the user's functions, which have the guards and Clang's
//   order of evaluation. A function that cannot be printed is called in the text, and no task may.
//
// Some functions of the text *forward* each call to their printed copies: those whose blocks can
// have no hook in the text, and those that printed code calls through a pointer. That has to be
// known before inlining and is found after it, so the derivation is repeated until none is added.
#ifndef SPECC_DRIVER_SOURCE_DERIVATION_H
#define SPECC_DRIVER_SOURCE_DERIVATION_H

#include "Driver/Linkage.h"

namespace specc {

struct DerivedSource {
  Program Whole;
  /// For each unit.
  Words Masters;
  Words Versions;
  std::string Declarations;
  /// What the program defines that the runtime and MPI must get from the C library.
  Words OwnNames;
  /// By a block's index: why it is sequential here, whatever the ordinary build does.
  std::map<size_t, std::string> Losses;
  /// The same for sequences, by line and column.
  std::map<std::pair<unsigned, unsigned>, std::string> LostSequences;
};

/// Each unit has its originals.
llvm::Expected<DerivedSource> deriveSource(llvm::ArrayRef<Unit> Units, const Linkage &Given,
                                           const Options &Command);

} // namespace specc

#endif
