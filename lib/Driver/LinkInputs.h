// The files that a link takes. Only the linker knows which libraries and members those are, so it
// is asked.
#ifndef SPECC_DRIVER_LINKINPUTS_H
#define SPECC_DRIVER_LINKINPUTS_H

#include "Driver/Linker.h"
#include "Driver/Unit.h"

#include <llvm/ADT/StringSet.h>

namespace llvm::object {
class ELFObjectFileBase;
} // namespace llvm::object

namespace specc {

inline void addAll(llvm::StringSet<> &Names, const llvm::StringSet<> &More) {
  Names.insert(More.keys().begin(), More.keys().end());
}

/// The global symbols of an object, or the dynamic ones of a linked file.
struct SymbolTable {
  llvm::StringSet<> Defined;
  /// Of those, the weak or common ones, and the functions.
  llvm::StringSet<> Weak;
  llvm::StringSet<> Functions;
  llvm::StringSet<> Undefined;

  static SymbolTable of(const llvm::object::ELFObjectFileBase &File);
  static llvm::Expected<SymbolTable> read(const std::string &Path);
};

struct LinkInput {
  enum class Kind : uint8_t { Object, SharedLibrary, Bitcode };

  Kind What = Kind::Object;
  /// The file, or the archive that it comes from, as the linker names it.
  std::string Origin;
  /// A file that can stand for it anywhere on the link line. Empty if it must stay where it is, as
  /// an object that a linker script names must.
  std::string Movable;
  bool IsMember = false;
  /// A start-up file, or a part of the C library or of the compiler's.
  bool IsSystem = false;
  SymbolTable Symbols;
  /// Sections that a program walks through in the order of the link, as it does its constructors.
  llvm::StringSet<> OrderedSections;
  std::optional<Unit> Carried;
};

struct TracedLink {
  /// In the order in which the linker took them.
  std::vector<LinkInput> Inputs;
  /// What the program offers to shared libraries.
  llvm::StringSet<> Exported;
};

llvm::Expected<TracedLink> traceLink(const LinkCommand &Link, const ScratchFolder &Scratch);

} // namespace specc

#endif
