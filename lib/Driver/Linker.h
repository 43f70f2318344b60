// The link that Clang planned for a program, and ways to repeat it on the side.
#ifndef SPECC_DRIVER_LINKER_H
#define SPECC_DRIVER_LINKER_H

#include "Driver/Toolchain.h"

namespace specc {

struct LinkCommand {
  std::string Linker;
  Words Arguments;
  std::string Output;
  /// Where the start-up files and the C library come from.
  Words SystemFolders;

  /// Puts the words of the linker's own response files in their place.
  llvm::Error expandResponseFiles();
  /// After the user's libraries, so that the files take no members from them.
  void addBeforeSystemLibraries(const Words &Files);

  /// Writes `Path` in place of the output. Returns what the linker printed.
  llvm::Expected<std::string> linkTo(const std::string &Path, const Words &Further,
                                     const ScratchFolder &Scratch) const;
  /// The same for a link that only answers a question, and so leaves the user's map file alone.
  llvm::Expected<std::string> probe(const std::string &Path, const Words &Further,
                                    const ScratchFolder &Scratch) const;
};

} // namespace specc

#endif
