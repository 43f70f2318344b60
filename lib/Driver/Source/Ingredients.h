// What a program is linked from, in terms that hold on another machine.
#ifndef SPECC_DRIVER_SOURCE_INGREDIENTS_H
#define SPECC_DRIVER_SOURCE_INGREDIENTS_H

#include "Driver/Linker.h"
#include "Driver/Unit.h"

namespace specc {

struct Ingredients {
  /// All that specc compiled, in the order of the link.
  std::vector<Unit> Units;
  /// The objects and archives that it has no source for, without their folders.
  Words Foreign;
  /// For a compiler's driver.
  Words LinkFlags;
};

llvm::Expected<Ingredients> gatherIngredients(LinkCommand Link, const Options &Command,
                                              const ScratchFolder &Scratch);

} // namespace specc

#endif
