// The loaded files, and the places in them that the loader fills in with a symbol's address.
#ifndef SPECC_RUNTIME_PLATFORM_IMPORTS_H
#define SPECC_RUNTIME_PLATFORM_IMPORTS_H

#include "memory/ExtentSet.h"

#include <functional>
#include <link.h>
#include <string_view>

namespace specc {

/// The executable comes first. `Visit` returns false to stop.
void forEachFile(const std::function<bool(const dl_phdr_info &)> &Visit);
/// The C library, its maths, the loader, or the kernel's own library.
bool isCLibrary(const dl_phdr_info &File);

struct Segments {
  explicit Segments(const dl_phdr_info &File);

  /// Whole pages, by what they are once the loader has done.
  ExtentSet Constants;
  ExtentSet Variables;
  ExtentSet Code;
};

struct Binding {
  Extent Place;
  const char *Name;
  /// An `R_X86_64_` number.
  unsigned Kind;
  const ElfW(Sym) & Symbol;
};
void forEachBinding(const dl_phdr_info &File, const std::function<void(const Binding &)> &Visit);

/// A word through which a file reaches a function of another.
struct Import {
  Address Slot = 0;
  std::string_view Name;
  /// The program never sees its value.
  bool IsOnlyCalled = false;
  /// The loader will bind it at the first call.
  bool IsUnbound = false;
  bool IsProtected = false;

  Address target() const { return *pointerTo<Address>(Slot); }
  bool bindTo(Address Target) const;
};
/// Of all files but the C library's.
std::vector<Import> functionImports();

/// It grows with each file that is loaded.
uint64_t countLibraryLoads();

} // namespace specc

#endif
