// A preprocessed C file with its flags. Planning needs the whole program, so an
// object made with `-c` carries its unit to the link step.
#ifndef SPECC_DRIVER_UNIT_H
#define SPECC_DRIVER_UNIT_H

#include "Driver/Originals.h"
#include "Driver/Toolchain.h"

#include <optional>

namespace llvm::object {
class ELFObjectFileBase;
} // namespace llvm::object

namespace specc {

struct Unit {
  std::string Name;
  Words Flags;
  std::string Text;
  /// Empty in an object of an earlier release.
  Originals Written;
};

/// Of its name, and safe as that of a file.
std::string stemOf(const Unit &Source);

llvm::Error embed(const Unit &Source, const std::string &Object, const ScratchFolder &Scratch);

/// Nothing unless the object still is that unit's code and no more. A partial link or `objcopy`
/// may have changed it since.
std::optional<Unit> findEmbeddedUnit(const llvm::object::ELFObjectFileBase &Object);

} // namespace specc

#endif
