// The folder of --emit-source:
//
//   Makefile            what the program is made of
//   NAME.master.c       each C file as the user wrote it, with hooks
//   NAME.slave.c        the versions that are derived from its blocks
//   specc.versions.c    declares what those use, and includes them all
//   specc.tables.c      tells the runtime of the blocks
//   specc/              the user's files, the runtime, and what is the same for every program
#ifndef SPECC_DRIVER_SOURCE_FOLDER_H
#define SPECC_DRIVER_SOURCE_FOLDER_H

#include "Driver/Linkage.h"
#include "Driver/Source/Ingredients.h"

namespace specc {

class SourceFolder {
public:
  /// It starts as the sequential program.
  SourceFolder(Ingredients Given, const Options &Command);

  /// Changes nothing if it fails. Remarks on each block that only `Ordinary` runs in parallel.
  llvm::Error parallelize(const Linkage &Given, const Program &Ordinary);
  llvm::Error write();

private:
  struct File {
    std::string Stem;
    /// Where its own text and its headers go.
    std::string Home;
    std::string Master;
    std::string Versions;
  };

  void addOriginals(Unit &Source, File &Placed);
  std::string makefile() const;

  Ingredients Parts;
  const Options &Command;
  /// For each unit.
  std::vector<File> Files;
  std::string MasterName;
  std::string SlaveName;
  /// Lines of the Makefile that only a parallel program has.
  std::string ParallelSettings;
  std::map<std::string, std::string> Contents;
};

} // namespace specc

#endif
