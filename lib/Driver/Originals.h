// A unit as the user wrote it, with comments and macros. Only --emit-source needs this, but that is
// not known until the link, when the files may be gone.
#ifndef SPECC_DRIVER_ORIGINALS_H
#define SPECC_DRIVER_ORIGINALS_H

#include "Graph/Outline.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace specc {

struct OriginalFile {
  /// With no folder, and unlike that of the unit's other files. Their `#include` lines use it.
  std::string Name;
  /// As in the line markers of the preprocessed text.
  std::string Path;
  /// What `__FILE__` gives in it, if it asks.
  std::string OwnName;
  std::string Text;
};

struct Originals {
  /// The C file, and then the headers that are not the system's.
  std::vector<OriginalFile> Files;
  /// The directives that do what `-D`, `-U` and `-include` did.
  std::string Prologue;
  /// Of the preprocessed text.
  unsigned TokenCount = 0;
  /// By a token's number: where the C file has it, or the macro call that it comes from.
  std::map<unsigned, Span> Places;

  std::string encode() const;
  /// Empty if the bytes are not whole.
  static Originals decode(llvm::StringRef Bytes);
};

} // namespace specc

#endif
