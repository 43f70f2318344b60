// Finds all that goes into a program: the units that specc can plan over, and the rest.
#ifndef SPECC_DRIVER_LINKAGE_H
#define SPECC_DRIVER_LINKAGE_H

#include "Driver/Unit.h"

#include <llvm/ADT/StringSet.h>

namespace specc {

struct Linkage {
  std::vector<Unit> Units;
  /// The link line without the files that those stand for.
  Words Rest;
  /// What other objects define, and what they and shared libraries define or use.
  llvm::StringSet<> ForeignDefinitions;
  llvm::StringSet<> ForeignNames;
  /// Some input's names are not known, as those of assembly source are not.
  bool Opaque = false;
  /// Beyond the C library's own.
  bool UsesSharedLibraries = false;
};

llvm::Expected<Linkage> gatherLinkage(const Options &Command, const ScratchFolder &Scratch);

/// The C files of a compilation database, or those of them that the command names.
llvm::Expected<Linkage> gatherDatabase(const Options &Command, const ScratchFolder &Scratch);

} // namespace specc

#endif
