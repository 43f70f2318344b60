// What specc adds to Clang's command line: its own options and the slave's name.
#ifndef SPECC_DRIVER_OPTIONS_H
#define SPECC_DRIVER_OPTIONS_H

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <cstdint>
#include <string>
#include <vector>

namespace specc {

using Words = std::vector<std::string>;

enum class Action : uint8_t {
  Help,
  Version,
  /// Whatever Clang would do.
  Build,
  /// Only remarks and a graph, for a compilation database.
  Study,
};

struct Options {
  Action Wanted = Action::Build;
  /// As given, until it is known that a program is linked.
  std::string Master;
  std::string Slave;
  std::string SourceFolder;
  std::string GraphFile;
  std::string Database;
  /// Not empty: the one function to report on.
  std::string Function;
  /// Scales the compiler's budget for copies of code.
  unsigned Effort = 1;
  /// Build a pair that checks each proof as it runs.
  bool Verifies = false;
  /// A fault of specc's own is an error, and not a reason to build sequentially.
  bool ChecksItself = false;
  bool RemarkPassed = false;
  bool RemarkMissed = false;

  Words Inputs;
  /// specc's defaults, and then every other word as it was given.
  Words ForClang;
};

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> Arguments);

extern const char *const Usage;

} // namespace specc

#endif
