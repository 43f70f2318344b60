// Finds all that goes into a program: the units that specc can plan over, and the rest.
#ifndef SPECC_DRIVER_LINKAGE_H
#define SPECC_DRIVER_LINKAGE_H

#include "Driver/Linker.h"
#include "Driver/Unit.h"

#include <llvm/ADT/StringSet.h>

namespace specc {

struct Linkage {
  std::vector<Unit> Units;
  /// The link without the files that those stand for, and the place for their objects.
  LinkCommand Rest;
  size_t Place = 0;

  /// What other objects and shared libraries define or use.
  llvm::StringSet<> ForeignNames;
  /// What the program offers to shared libraries, even those that are loaded later.
  llvm::StringSet<> Exported;
  /// Names of the C library that lead to other code.
  llvm::StringSet<> Replaced;
  /// What the runtime takes from the C library, and which of those the link wraps.
  llvm::StringSet<> RuntimeImports;
  Words WrappedImports;
  /// Some uses of the program's names are unknown, as those in a linker script are.
  bool Opaque = false;
  /// Beyond the C library's own.
  bool UsesSharedLibraries = false;
};

llvm::Expected<Linkage> gatherLinkage(LinkCommand Link, const ScratchFolder &Scratch);

/// Links the objects made from the units with the rest and the runtime. Returns the executable.
llvm::Expected<std::string> linkWithRuntime(const Linkage &Given, const Words &Objects,
                                            const ScratchFolder &Scratch);

} // namespace specc

#endif
