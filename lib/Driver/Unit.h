// A preprocessed C file with its flags. Planning needs the whole program, so an
// object made with `-c` carries its unit to the link step.
#ifndef SPECC_DRIVER_UNIT_H
#define SPECC_DRIVER_UNIT_H

#include "Driver/Toolchain.h"

#include <llvm/Object/Binary.h>
#include <optional>

namespace specc {

struct Unit {
  std::string Name;
  Words Flags;
  std::string Text;
};

/// Prints no warnings.
llvm::Expected<Unit> preprocess(const Input &Source, const Options &Command,
                                const ScratchFolder &Scratch);

llvm::Error embed(const Unit &Source, const std::string &Object, const ScratchFolder &Scratch);

/// Nothing for any file but an object that holds exactly one unit of this format.
std::optional<Unit> findEmbeddedUnit(const llvm::object::Binary &File);

} // namespace specc

#endif
