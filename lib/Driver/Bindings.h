// What the linker makes of names. `--wrap`, `--defsym` and linker scripts can send a name to other
// code, whichever way they reach the linker. So the program is linked once more with a table of
// weak references, which take no members from archives, and the table is read back.
#ifndef SPECC_DRIVER_BINDINGS_H
#define SPECC_DRIVER_BINDINGS_H

#include "Driver/Linker.h"

#include <llvm/ADT/StringSet.h>

namespace specc {

struct Bindings {
  /// References from other files go to `__wrap_NAME`.
  llvm::StringSet<> Wrapped;
  /// References do not go to a shared library's function of the same name.
  llvm::StringSet<> Diverted;
};

/// Looks for wrapped names among `Names`, and for diverted ones among `Functions`.
llvm::Expected<Bindings> askLinker(LinkCommand Link, const llvm::StringSet<> &Names,
                                   const llvm::StringSet<> &Functions,
                                   const ScratchFolder &Scratch);

} // namespace specc

#endif
