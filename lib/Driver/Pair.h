// The two files of a program. Master and slave are one executable that differs in one byte, so
// every address is the same in both.
#ifndef SPECC_DRIVER_PAIR_H
#define SPECC_DRIVER_PAIR_H

#include "Driver/Options.h"

namespace specc {

struct Pair {
  std::string Master;
  std::string Slave;

  /// Of an executable that holds the runtime.
  static llvm::Expected<Pair> parallel(std::string Executable);
  /// The slave is a script that does nothing, for launchers and install rules that name it.
  static Pair sequential(std::string Executable);

  /// Both files or neither.
  llvm::Error write(const Options &Command) const;
};

/// Whether specc wrote the file as a slave, and so may replace it.
bool isSlave(const llvm::Twine &Path);

/// Gives the slave a name if it has none: one that is free, or a slave's.
llvm::Error nameSlave(Options &Command);

} // namespace specc

#endif
